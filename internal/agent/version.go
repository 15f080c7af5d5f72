package agent

// Version is a release number such as "2.1.358". It is empty where it is not known.
type Version string

// Versions is the range of an agent's releases that its adapter is tested on. It is zero if none has been run.
type Versions struct{ Oldest, Newest Version }
