module example.com/truegreen

go 1.22
