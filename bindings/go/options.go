package truegreen

import (
	"strings"

	"example.com/truegreen/internal/raw"
)

// Option is one setting, made by a With function. Each call reads the options that concern it. They win over
// the workspace's .truegreen/config.toml, and lists are joined.
type Option struct {
	name   string
	values []string
}

// ParseOption makes an option from its name and its command-line spelling, such as "true", "3" or "30s".
func ParseOption(name, value string) (Option, error) {
	option := Option{name, []string{value}}
	return withOptions([]Option{option}, func(*raw.Options) (Option, error) { return option, nil })
}

// withOptions makes a call that takes options.
func withOptions[T any](options []Option, call func(*raw.Options) (T, error)) (none T, err error) {
	set, err := raw.OptionsNew()
	if err != nil {
		return none, err
	}
	defer raw.OptionsFree(set)
	for _, option := range options {
		for _, value := range option.values {
			if err := raw.OptionsParse(set, option.name, value); err != nil {
				return none, err
			}
		}
	}
	return call(set)
}

// OptionInfo describes an option.
type OptionInfo struct {
	Name       string
	Type       string // "bool", "int", "duration", "text" or "list"
	Default    string
	ValueName  string // such as "FILE", or the allowed values, as "fail|pass"
	Commands   []string
	Help       string
	InSettings bool // whether the settings file may hold it
}

// KnownOptions describes the options of the library that is running.
func KnownOptions() ([]OptionInfo, error) {
	return batches(raw.OptionInfoGet, func(_ int, r *raw.OptionInfo) OptionInfo {
		commands := strings.FieldsFunc(r.Commands, func(c rune) bool { return c == ',' })
		return OptionInfo{r.Name, raw.OptionTypeNames.Of(r.Type), r.DefaultValue, r.ValueName, commands, r.Help,
			r.InSettings}
	}).Collect()
}
