package workspace

// Admission is what the lockfile says of one skill's audit.
type Admission struct {
	// Accepted holds the keys of the findings that --allow-risky let through.
	Accepted []string
	// Revision is that of the audit's rules when the skill was locked; 0 is the first.
	Revision int
}

// Admissions gives the Admission of each skill in the lockfile, by name.
func (w *Workspace) Admissions() (map[string]Admission, error) {
	r, err := w.readRecords(nil)
	if err != nil {
		return nil, err
	}
	admissions := make(map[string]Admission, len(r.lockfile.Skills))
	for name, lock := range r.lockfile.Skills {
		admissions[name] = Admission{Accepted: lock.Accepted, Revision: lock.Audit}
	}
	return admissions, nil
}
