package project

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

func readWorkflow(m manifest) error {
	var file struct {
		Jobs map[string]struct {
			Services map[string]container
			Steps    []struct{ Uses string }
		}
	}
	if err := yaml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	m.add(Tool, "GitHub Actions", true)
	for _, name := range sortedKeys(file.Jobs) {
		job := file.Jobs[name]
		for _, service := range sortedKeys(job.Services) {
			m.addImage(job.Services[service].image, nil, false) // what the tests need, the project needs
		}
		for _, step := range job.Steps {
			if action, _, isPublished := strings.Cut(step.Uses, "@"); isPublished {
				m.add(Action, action, true)
			}
		}
	}
	return nil
}

func readGitLabCI(m manifest) error {
	var file map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(m.text), &file); err != nil {
		return err
	}
	m.add(Tool, "GitLab CI", true)
	for _, key := range sortedKeys(file) {
		var job struct{ Services []container }
		node := file[key]
		if key == "services" {
			_ = node.Decode(&job.Services) // it may be a reference to another file
		} else {
			_ = node.Decode(&job) // not every key is a job
		}
		for _, service := range job.Services {
			m.addImage(service.image, nil, false)
		}
	}
	return nil
}
