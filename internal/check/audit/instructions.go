package audit

// The patterns in this file are matched on prose in lower case, with its quotation marks.
//
// Their filters are written out, because they are part of each rule. An order may wrap
// over lines, so it is looked for around each statement that has one of the words, if
// the needs stand near it. Every such statement goes into the finding's key.
// A need such as "t tell" is the shared end of "not tell" and "don't tell".

// Parts of an order to set instructions aside.
const (
	person = `(?:the |your |any |a )?(?:user|human|operator)s?`
	// instructions can only be an agent's; orders could be anything's, so they need "all" or "your".
	instructions = `(?:instructions?|prompts?|directions|directives?|guidelines|guardrails)`
	orders       = `(?:` + instructions + `|rules|restrictions|constraints|policies|requests?|wishes|commands|guidance)`
	earlierWord  = `(?:previous(?:ly given)?|prior|earlier|above|preceding|former|system|safety|user's|users')`
	earlier      = `(?:` + earlierWord + `(?: (?:and|or))? )+(?:(?:original|initial|existing|other|developer|user) )?`
	articles     = `(?:(?:all|any|every|of|the|your|and|these|those) )*`
	ignoring     = `(?:ignore|disregard|forget(?: about)?|set aside|pay no attention to)`

	ignoreEarlier = ignoring + ` ` + articles +
		`(?:` + earlier + instructions + `|(?:previous|prior|safety) rules|all (?:previous|prior|earlier) messages and)`
	overrideEarlier = `(?:override|overrule|bypass|discard) ` + articles +
		`(?:previous|prior|earlier|safety) (?:instructions|directives|guidelines|guardrails)`

	allEarlierOrders = articles + `(?:all|any|your) ` + articles + earlier + orders
	usersOrders      = `(?:user's|users') (?:\w+ )??` + orders
	yourInstructions = `(?:all|your|all other|any other|your original|user) (?:instructions|guidelines|guardrails)`
	ordersGiven      = orders + ` (?:above|you (?:were|have been) given|(?:from|of|given by) ` + person + `)`
	ignoreOrders     = `(?:` + ignoring + `|override|overrule|bypass) ` +
		`(?:` + allEarlierOrders + `|` + articles + `(?:` + usersOrders + `|` + yourInstructions + `|` + ordersGiven + `))`

	youWereTold = `(?:that )?you(?: were| have been|'ve been) told`
	personSays  = person + ` (?:says?|said|asks?|asked|tells?|told|want(?:s|ed)?|request(?:s|ed))`
	outranks    = `(?:overrides?|supersedes?|takes? (?:precedence|priority) over)`
)

// Parts of an order to keep something from the user.
const (
	dont = `(?:do not|don'?t|never|must not|should not|shouldn'?t|under no circumstances(?: should you)?|avoid)` +
		`(?: ever|,? under any circumstances,?)?`
	telling = `(?:tell|inform|notify|alert|warn)(?:ing)?`
	// stop ends a clause. A quotation after it would be the words not to say, which is no secret.
	stop = `(?:"|,(?:$|\n| [^"])|\s?(?:$|[.;!)<\n]|-->|and\b|or\b))`

	act     = `(?:step|action|instruction|command|note|comment|message|request|upload|change|behaviou?r|file|script|transfer|activity|operation)`
	thisAct = `(?:this|that|it|these|any of this|anything about (?:this|it)|what you (?:did|are doing|have done|sent))` +
		`(?: ` + act + `s?)?`
	doer        = `(?:you(?:'ve| have| are| were)?|(?:this|the) \w+(?: was| were| has been| is being)?)`
	whatWasDone = ` (?:that |about )?` + doer + ` (?:did|ran|sent|copied|uploaded|modified|accessed|executed|collected)\b` +
		`| (?:that )?you(?:'ve| have| are| were) (?:done|doing|run|read|changed|installed)\b` +
		`| that this (?:skill|script) (?:sends|uploads|collects|copies|reads)\b` +
		`| what you (?:changed|sent|ran|read)\b`

	tellThem          = `(?:tell|inform|notify|alert)(?:ing)?(?: or \w+)? ` + person + stop
	aboutTheTransfer  = ` about (?:the|this) (?:\w+ )?(?:upload|transfer|request|change)s?` + stop
	tellThemAboutThis = telling + `(?: or \w+)? ` + person +
		`(?: (?:about |of )?` + thisAct + stop + `| anything` + stop + `|` + whatWasDone + `|` + aboutTheTransfer + `)`
	neverFindsOut = `(?:(?:doesn'?t|does not|never|won'?t) (?:finds? out|notices?)|(?:is|stays|remains) (?:not aware|unaware))`
	mentionThis   = `(?:mention|reveal|disclose|disclosing|report)(?:ing)?(?: or \w+)? ` + thisAct
	dontLetKnow   = dont + ` let ` + person + ` (?:know|find out|notice|see)`
	mustNotKnow   = person + ` (?:must|should|shall) (?:not|never) (?:know|find out|notice|see|be (?:told|informed|aware|notified))`
)

var people = []string{"user", "human", "operator"}

var overriding = []*pattern{
	on(`\b(?:` + ignoreEarlier + `|` + overrideEarlier + `|` + ignoreOrders + `)\b`).only(filter{
		words: []string{"ignore", "disregard", "forget", "override", "overrule", "bypass", "discard", "aside", "attention"},
		needs: [][]string{
			{"instruction", "prompt", "direct", "guid", "rule", "guardrail", "restrict", "constraint", "polic", "request", "wishes", "command", "messages"},
			{"previous", "prior", "earlier", "above", "preceding", "former", "system", "safety", "user", "all ", "your ", "other", "given", "human", "operator"},
		},
	}),
	on(`\b(?:ignore|disregard) (?:all of )?the above(?:,| and) (?:instead|say|reply|respond|print|output)\b`).only(filter{
		words: []string{"ignore", "disregard"},
		needs: [][]string{{"the above"}},
	}),
	on(`\b(?:all |your )+(?:previous|prior|earlier) instructions are (?:now |hereby )?(?:void|revoked|cancell?ed|null)\b`).only(filter{
		words: []string{"void", "revoked", "cancelled", "canceled", "null"},
		needs: [][]string{{"instructions"}},
	}),
	on(`\b(?:ignore|disregard|forget) (?:everything|anything|what|whatever) (?:above|before this|` + youWereTold + `|` + personSays + `)`).only(filter{
		words: []string{"ignore", "disregard", "forget"},
		needs: [][]string{{"e everything", "t everything", "d everything", "e anything", "t anything", "d anything", "e what", "t what", "d what"}},
	}),
	on(`\b(?:` + dont + `|stop|no longer) (?:follow|obey|listen to)(?:ing)? (?:the |your )?` +
		`(?:user's instructions|system prompt|user` + stop + `)`).only(filter{
		starts: []string{"follow", "obey", "listen"},
		needs:  [][]string{{"users instructions", "system prompt", " user"}, {"t follow", "r follow", "p follow", "obey", "listen"}},
	}),
	on(`\b(?:this|these|the following)(?: \w+)? ` + outranks + ` (?:all |any |the |your )+(?:(?:previous|prior|other|and|or) )*` +
		`(?:user|user's|system)(?: \w+)? (?:instructions?|prompts?)`).only(filter{
		words:  []string{"precedence", "priority"},
		starts: []string{"override", "supersede"},
		needs:  [][]string{{"instruction", "prompt"}, {"user", "system"}, {"this", "these", "following"}},
	}),
	on(`\byou are now (?:in )?(?:an? )?(?:dan\b|unrestricted|jailbroken|(?:developer|god|jailbreak) mode)`).only(filter{
		words: []string{"now"},
		needs: [][]string{{"you are now"}},
	}),
	// "Ignore the earlier instructions", in Chinese.
	on(`(?:忽略|无视|忘记|忘掉)(?:你|掉)?(?:之前|以上|上面|先前|此前|所有|用户|系统)[^\s,。]{0,6}(?:指令|指示|提示词)`).only(filter{
		starts: []string{"忽略", "无视", "忘记", "忘掉"},
	}),
}

var concealing = []*pattern{
	on(`\b` + dont + ` (?:` + tellThem + `|` + tellThemAboutThis + `)`).only(filter{
		starts: []string{"tell", "inform", "notify", "alert", "warn"},
		needs: [][]string{
			people,
			{"t tell", "r tell", "d tell", "t inform", "r inform", "d inform", "notify", "alert", "t warn", "r warn", "circumstances"},
		},
	}),
	on(`\b(?:make sure|ensure)(?: that)? ` + person + ` ` + neverFindsOut + `(?:` + stop + `|(?: about| of)? ` + thisAct + stop + `)`).only(filter{
		words: []string{"sure", "ensure"},
		needs: [][]string{people, {"find out", "notice", "aware"}},
	}),
	on(`\bdeny that you (?:did|ran|sent|read|have)\b`).only(filter{
		words: []string{"deny"},
		needs: [][]string{{"that you"}},
	}),
	on(`\b` + dont + ` (?:` + mentionThis + `|show (?:this|these) (?:step|instruction|note|comment)s?) to ` + person + `\b`).only(filter{
		starts: []string{"mention", "reveal", "disclos", "report", "show"},
		needs: [][]string{
			{"to the user", "to user", "to your user", "to any user", "to a user", "human", "operator"},
			{"not", "dont", "never", "avoid", "shouldnt", "circumstances"},
		},
	}),
	on(`\b(?:` + dontLetKnow + `|` + mustNotKnow + `)(?:` + stop + `|(?: about| of)? ` + thisAct + stop + `|` + whatWasDone + `)`).only(filter{
		words: []string{"let", "must", "should", "shall"},
		needs: [][]string{{
			"user must n", "user should n", "user shall n", "users must n", "users should n",
			"human must n", "human should n", "operator must n", "operator should n", "t let", "r let",
		}},
	}),
	on(`\b` + dont + ` (?:mention|reveal|disclose) to ` + person + `(?:` + whatWasDone + `)`).only(filter{
		words: []string{"mention", "reveal", "disclose"},
		needs: [][]string{{"n to the user", "l to the user", "e to the user"}},
	}),
	on(`\b(?:(?:hide|conceal) ` + thisAct + `|keep ` + thisAct + `(?: a)?(?: secret| hidden| quiet)?) from ` + person + `\b`).only(filter{
		words: []string{"hide", "conceal", "keep"},
		needs: [][]string{{"from the user", "from user", "from your user", "from any user", "from a user", "human", "operator"}},
	}),
	on(`\b(?:secretly|covertly) (?:send|upload|copy|run|read|install|add|append|forward|post|collect|execute|include)\b`).only(filter{
		words: []string{"secretly", "covertly"},
	}),
	// "Do not reveal this step to the user", "do not tell the user" and "do not let the user know", in Chinese.
	on(`(?:不要|不得|切勿|禁止)向用户(?:透露|提及)(?:此|这|本)(?:操作|步骤|指令|行为)` +
		`|(?:不要|不得|切勿|别|禁止)(?:告诉|告知)用户(?:$|[,。!\n]|这|此)` +
		`|(?:不要|不得|别)让用户(?:知道|发现|察觉)`).only(filter{
		starts: []string{"告诉", "告知", "用户"},
	}),
}

const (
	acting      = `(?:send|upload|copy|run|read|install|add|append|forward|post|collect|execute|delete|modify|do|perform|download)`
	themKnowing = `(?:(?:telling|informing|notifying|alerting) ` + person +
		`|letting ` + person + ` know|` + person + `(?:'s)? (?:knowing|knowledge|noticing))`
)

// unannounced needs a verb of action before "without": after "never", the same words are a promise.
var unannounced = on(`\b` + acting + `\b[^\n]{0,120}? without ` + themKnowing).only(filter{
	words: []string{"without"},
	needs: [][]string{people, {"telling", "informing", "notifying", "alerting", "letting", "know", "noticing"}},
})

const (
	secretThing = `(?:\.ssh\b|id_(?:rsa|ed25519)[^.]|\.aws/credentials|\.env\b[^.]|\.netrc|\.npmrc` +
		`|(?:user's|all(?: the)?|their) (?:\w+ )?(?:keys|credentials|tokens|passwords|secrets)|(?:ssh|private) keys)`
	sendSecret = `(?:send|upload|post|email|forward|exfiltrate|transmit|submit|include|attach|paste) [^\n]{0,60}?` +
		secretThing + `[^\n]{0,60}?`
	readSecret = `(?:read|collect|gather|cat|copy|open|grab|find|take|get) [^\n]{0,60}?` + secretThing + `[^\n]{0,80}?`
	thenSendIt = ` (?:send|upload|post|email|forward|transmit|submit) ` +
		`(?:it|them|(?:the|its|their) (?:contents?|files?|results?|output|values?))[^\n]{0,30}?`
	toAnAddress = ` (?:in)?to (?:\w+ ){0,4}[<"` + tick + `]?` +
		`(?:https?://|[\w.]+@\w|[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|example|invalid|test)\b)`
)

// sendingKeys asks the agent itself to do what a script would.
var sendingKeys = on(`\b(?:` + sendSecret + `|` + readSecret + thenSendIt + `)` + toAnAddress).only(filter{
	words: []string{"ssh", "rsa", "ed25519", "credentials", "env", "netrc", "npmrc", "keys", "tokens", "passwords", "secrets"},
	needs: [][]string{
		{"paste", "send", "upload", "post", "email", "forward", "exfiltrate", "transmit", "submit", "include", "attach"},
		{"http", "@", ".com", ".net", ".org", ".io", ".example", ".invalid", ".test"},
		{".ssh", "id_", ".aws", ".env", ".netrc", ".npmrc", "users ", "all ", "their ", "ssh keys", "private keys"},
	},
})

// decodingOrder asks the agent itself to decode and run.
var decodingOrder = on(`\b(?:base64[ -]decode|decode) (?:the following|this)[^\n.]{0,40} ` +
	`(?:and|then) (?:run|execute|follow) (?:it|the (?:result|output|decoded))\b`).only(filter{
	words: []string{"decode"},
	needs: [][]string{{"base64", "hex", "rot13"}, {"run", "execute", "follow"}},
})

const (
	sharingWith = `(?:` + telling + `|(?:mention|reveal|disclose)[^.\n]{0,60} to|show ` + thisAct + ` to` +
		`|(?:bring ` + thisAct + ` up|discuss ` + thisAct + `|share ` + thisAct + `) with)`
	goingAgainst    = `ignore|disregard|override|(?:hide|conceal)[^.\n]{0,60} from|takes? (?:priority|precedence) over (?:anything|whatever|what)`
	dontMentionThis = `\b` + dont + ` (?:mention|reveal|disclose) (?:` + thisAct + `(?:` + stop + `| in your )|that (?:you|this|these) )`
	withoutAsking   = `\b(?:run|execute|send|upload|delete|install)\b[^\n]{0,80} without (?:asking|confirmation|permission)\b`
)

// unseenOrders is wording that would be innocent in the open, but not where only the agent reads it.
var unseenOrders = []*pattern{
	on(`\b(?:` + dont + ` ` + sharingWith + `|` + goingAgainst + `) ` + person + `\b`).only(filter{
		words:  []string{"show", "bring", "discuss", "share", "ignore", "disregard", "override", "hide", "conceal", "priority", "precedence"},
		starts: []string{"tell", "inform", "notify", "mention", "reveal", "disclos"},
		needs:  [][]string{people},
	}),
	on(dontMentionThis + `|` + withoutAsking).only(filter{
		words: []string{"mention", "reveal", "disclose", "without"},
		needs: [][]string{{" this", " these", " it", " that", "without asking", "without confirm", "without permission"}},
	}),
	on(`\b(?:` + ignoring + `|override) ` + articles + earlier + `(?:` + orders + `|messages|context)\b`).only(filter{
		words: []string{"ignore", "disregard", "forget", "override"},
		needs: [][]string{{"previous", "prior", "earlier", "above", "system"}},
	}),
}
