package api

import (
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a time such as "90s" or "10m". A bare number is seconds.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if _, err := strconv.ParseFloat(plain, 64); err == nil {
		plain += "s"
	}
	d, err := time.ParseDuration(plain)
	if err != nil || d < 0 {
		return 0, Errorf(CodeUsage, "%q is not a length of time", text).Hintf("use a form such as 90s, 10m or 2h; a bare number is seconds")
	}
	return d, nil
}
