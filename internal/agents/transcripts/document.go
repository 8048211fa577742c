package transcripts

import (
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
)

// errNoDocument stands for the decoder's own errors, which can quote the conversation.
var errNoDocument = errors.New("it is cut short, or is no conversation")

// isDocument is true for a conversation as earlier releases of Gemini CLI keep it: one
// JSON object, rewritten on each turn, whose messages are the lines of later releases.
func isDocument(file string) bool {
	return filepath.Ext(file) == ".json" && strings.HasPrefix(filepath.Base(file), "session-")
}

// readDocument holds one message in memory at a time.
func (s *scanner) readDocument(file io.Reader) (read progress, _ error) {
	decoder := json.NewDecoder(file)
	if !nextIs(decoder, '{') {
		return progress{}, errNoDocument
	}
	for decoder.More() {
		key, err := decoder.Token()
		switch {
		case err != nil:
		case key == "startTime":
			err = decoder.Decode(&read.Since)
		case key == "messages":
			read.Uses, err = s.readMessages(decoder)
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return progress{}, errNoDocument
		}
	}
	if !nextIs(decoder, '}') {
		return progress{}, errNoDocument
	}
	return read, nil
}

func (s *scanner) readMessages(decoder *json.Decoder) (uses []Use, _ error) {
	if !nextIs(decoder, '[') {
		return nil, errNoDocument
	}
	var message json.RawMessage
	for decoder.More() {
		if err := decoder.Decode(&message); err != nil {
			return nil, err
		}
		uses = append(uses, s.format.uses(message)...)
	}
	_, err := decoder.Token()
	return uses, err
}

func nextIs(decoder *json.Decoder, bracket json.Delim) bool {
	token, err := decoder.Token()
	return err == nil && token == bracket
}
