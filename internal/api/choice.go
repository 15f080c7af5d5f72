package api

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Choice is the options that answer a dialog, counted from 1. In JSON a single one is a plain number.
type Choice []int

// ParseChoice reads the value of --choose.
func ParseChoice(text string) (Choice, error) {
	var choice Choice
	for field := range strings.SplitSeq(text, ",") {
		option, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil {
			return nil, Errorf(CodeUsage, "%q is not an option's number", field).Hintf("give --choose the option's place in blocked.options, such as 2, or 1,3 for several")
		}
		choice = append(choice, option)
	}
	return choice, nil
}

// Sorted is the choice in order, with each option once.
func (c Choice) Sorted() Choice { return slices.Compact(slices.Sorted(slices.Values(c))) }

// MarshalJSON writes a number or a list.
func (c Choice) MarshalJSON() ([]byte, error) {
	if len(c) == 1 {
		return json.Marshal(c[0])
	}
	return json.Marshal([]int(c))
}

// UnmarshalJSON reads a number or a list.
func (c *Choice) UnmarshalJSON(data []byte) error {
	if data[0] == '[' || data[0] == 'n' {
		return json.Unmarshal(data, (*[]int)(c))
	}
	*c = make(Choice, 1)
	return json.Unmarshal(data, &(*c)[0])
}
