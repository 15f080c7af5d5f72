package watch

// openForWriting cannot be known on macOS, which has no leases.
func openForWriting(string) (writing, known bool) { return false, false }
