module client

go 1.23

require example.com/truegreen v0.0.0

replace example.com/truegreen => ../../../bindings/go
