package proc

import "golang.org/x/sys/unix"

// All lists the pid of every process.
func All() (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // none on an error
	for i := range processes {
		pids = append(pids, int(processes[i].Proc.P_pid))
	}
	return pids
}
