package api

// In a result, whatever is on another host is named as a target would be: w@HOST, %5@HOST, m-…@HOST.

// Reach says which machines a request covers. The zero value is this one alone.
type Reach struct {
	// Hosts are covered in place of this machine.
	Hosts []string `json:"hosts,omitempty"`
	// AllHosts adds this machine and the hosts in config.toml.
	AllHosts bool `json:"allHosts,omitempty"`
}

// HostFailure says why a host cannot be reached.
type HostFailure struct {
	Host  string `json:"host"`
	Error *Error `json:"error"`
}
