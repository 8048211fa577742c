package mockmodel

import "fmt"

func anthropicEvents(a answer) []string {
	block := `{"type":"text","text":""}`
	delta := `{"type":"text_delta","text":"done"}`
	stop := "end_turn"
	if a.Tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, a.id, a.Tool)
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, a.Arguments)
		stop = "tool_use"
	}
	return []string{
		`{"type":"message_start","message":{"id":"msg_` + a.id + `","type":"message","role":"assistant","model":"mock","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":1}}`,
		`{"type":"message_stop"}`,
	}
}

func responsesEvents(a answer) []string {
	item := `{"type":"message","role":"assistant","id":"msg","content":[{"type":"output_text","text":"done"}]}`
	if a.Tool != "" {
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%q}`, a.id, a.Tool, a.Arguments)
	}
	return []string{
		`{"type":"response.created","response":{"id":"response"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"response","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`,
	}
}

func chatEvents(a answer) []string {
	delta := `{"role":"assistant","content":"done"}`
	finish := "stop"
	if a.Tool != "" {
		delta = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]}`, a.id, a.Tool, a.Arguments)
		finish = "tool_calls"
	}
	const chunk = `{"id":"chat","object":"chat.completion.chunk","created":1,"model":"mock","choices":[{"index":0,`
	return []string{
		chunk + `"delta":` + delta + `}]}`,
		chunk + `"delta":{},"finish_reason":"` + finish + `"}],"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}}`,
		"[DONE]",
	}
}

func geminiEvents(a answer) []string {
	part := `{"text":"done"}`
	if a.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, a.Tool, a.Arguments)
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}],"usageMetadata":{"totalTokenCount":2}}`}
}
