package hub

import "github.com/skillctl/skillctl/pkg/skill"

// deliver gives a bundle its Data and its Body, unless the caller streams.
func (c *Client) deliver(b Bundle) Bundle {
	if c.stream {
		return b
	}
	if err := bringIntoMemory(b.Files); err != nil {
		return Bundle{Name: b.Name, Source: b.Source, Err: err}
	}
	main, _ := b.Files.Find(skill.FileName)
	data, _ := main.Bytes() // it is in memory by now
	if whole, _ := skill.Parse(skill.FileName, data, c.limits); whole != nil {
		withBody := *b.Skill
		withBody.Body = whole.Body
		b.Skill = &withBody
	}
	return b
}

func bringIntoMemory(files skill.Files) error {
	for i, file := range files {
		data, err := file.Bytes()
		if err != nil {
			return err
		}
		files[i] = skill.File{Path: file.Path, Mode: file.Mode, Data: data}
	}
	return nil
}
