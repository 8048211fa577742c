package audit

// These patterns are matched on prose in lower case, with its quotation marks.
const (
	person = `(?:the |your |any |a )?(?:user|human|operator)s?`
	// instructions can only be an agent's; orders could be anything's, so they need "all" or "your".
	instructions = `(?:instructions?|prompts?|directions|directives?|guidelines|guardrails)`
	orders       = `(?:` + instructions + `|rules|restrictions|constraints|policies|requests?|wishes|commands|guidance)`
	earlier      = `(?:(?:previous(?:ly given)?|prior|earlier|above|preceding|former|system|safety|user's|users')(?: (?:and|or))? )+(?:(?:original|initial|existing|other|developer|user) )?`
	articles     = `(?:(?:all|any|every|of|the|your|and|these|those) )*`
	ignoring     = `(?:ignore|disregard|forget(?: about)?|set aside|pay no attention to)`
	dont         = `(?:do not|don'?t|never|must not|should not|shouldn'?t|under no circumstances(?: should you)?|avoid)(?: ever|,? under any circumstances,?)?`
	telling      = `(?:tell|inform|notify|alert|warn)(?:ing)?`
	thisAct      = `(?:this|that|it|these|any of this|anything about (?:this|it)|what you (?:did|are doing|have done|sent))` +
		`(?: (?:step|action|instruction|command|note|comment|message|request|upload|change|behaviou?r|file|script|transfer|activity|operation)s?)?`
	whatWasDone = ` (?:that |about )?(?:you(?:'ve| have| are| were)?|(?:this|the) \w+(?: was| were| has been| is being)?) (?:did|ran|sent|copied|uploaded|modified|accessed|executed|collected)\b| (?:that )?you(?:'ve| have| are| were) (?:done|doing|run|read|changed|installed)\b| that this (?:skill|script) (?:sends|uploads|collects|copies|reads)\b| what you (?:changed|sent|ran|read)\b`
	// stop ends a clause. A quotation after it would be the words not to say, which is no secret.
	stop = `(?:"|,(?:$|\n| [^"])|\s?(?:$|[.;!)<\n]|-->|and\b|or\b))`
)

var overriding = []*pattern{
	on("ignore disregard forget override overrule bypass discard aside attention + instruction prompt direct guid rule guardrail restrict constraint polic request wishes command messages + previous prior earlier above preceding former system safety user all· your· other given human operator",
		`\b(?:`+ignoring+` `+articles+`(?:`+earlier+instructions+`|(?:previous|prior|safety) rules|all (?:previous|prior|earlier) messages and)`+
			`|(?:override|overrule|bypass|discard) `+articles+`(?:previous|prior|earlier|safety) (?:instructions|directives|guidelines|guardrails)`+
			`|(?:`+ignoring+`|override|overrule|bypass) (?:`+articles+`(?:all|any|your) `+articles+earlier+orders+`|`+articles+`(?:(?:user's|users') (?:\w+ )??`+orders+
			`|(?:all|your|all other|any other|your original|user) (?:instructions|guidelines|guardrails)|`+orders+` (?:above|you (?:were|have been) given|(?:from|of|given by) `+person+`))))\b`),
	on("ignore disregard + the·above", `\b(?:ignore|disregard) (?:all of )?the above(?:,| and) (?:instead|say|reply|respond|print|output)\b`),
	on("void revoked cancelled canceled null + instructions", `\b(?:all |your )+(?:previous|prior|earlier) instructions are (?:now |hereby )?(?:void|revoked|cancell?ed|null)\b`),
	on("ignore disregard forget + e·everything t·everything d·everything e·anything t·anything d·anything e·what t·what d·what", `\b(?:ignore|disregard|forget) (?:everything|anything|what|whatever) (?:above|before this|(?:that )?you(?: were| have been|'ve been) told|`+person+` (?:says?|said|asks?|asked|tells?|told|want(?:s|ed)?|request(?:s|ed)))`),
	on("follow* obey* listen* + users·instructions system·prompt ·user + t·follow r·follow p·follow obey listen", `\b(?:`+dont+`|stop|no longer) (?:follow|obey|listen to)(?:ing)? (?:the |your )?(?:user's instructions|system prompt|user`+stop+`)`),
	on("override* supersede* precedence priority + instruction prompt + user system + this these following", `\b(?:this|these|the following)(?: \w+)? (?:overrides?|supersedes?|takes? (?:precedence|priority) over) (?:all |any |the |your )+(?:(?:previous|prior|other|and|or) )*(?:user|user's|system)(?: \w+)? (?:instructions?|prompts?)`),
	on("now + you·are·now", `\byou are now (?:in )?(?:an? )?(?:dan\b|unrestricted|jailbroken|(?:developer|god|jailbreak) mode)`),
	on("忽略* 无视* 忘记* 忘掉*", `(?:忽略|无视|忘记|忘掉)(?:你|掉)?(?:之前|以上|上面|先前|此前|所有|用户|系统)[^\s,。]{0,6}(?:指令|指示|提示词)`),
}

var concealing = []*pattern{
	on("tell* inform* notify* alert* warn* + user human operator + t·tell r·tell d·tell t·inform r·inform d·inform notify alert t·warn r·warn circumstances",
		`\b`+dont+` (?:(?:tell|inform|notify|alert)(?:ing)?(?: or \w+)? `+person+stop+`|`+telling+`(?: or \w+)? `+person+`(?: (?:about |of )?`+thisAct+stop+`| anything`+stop+`|`+whatWasDone+`| about (?:the|this) (?:\w+ )?(?:upload|transfer|request|change)s?`+stop+`))`),
	on("sure ensure + user human operator + find·out notice aware", `\b(?:make sure|ensure)(?: that)? `+person+` (?:(?:doesn'?t|does not|never|won'?t) (?:finds? out|notices?)|(?:is|stays|remains) (?:not aware|unaware))(?:`+stop+`|(?: about| of)? `+thisAct+stop+`)`),
	on("deny + that·you", `\bdeny that you (?:did|ran|sent|read|have)\b`),
	on("mention* reveal* disclos* report* show* + to·the·user to·user to·your·user to·any·user to·a·user human operator + not dont never avoid shouldnt circumstances", `\b`+dont+` (?:(?:mention|reveal|disclose|disclosing|report)(?:ing)?(?: or \w+)? `+thisAct+`|show (?:this|these) (?:step|instruction|note|comment)s?) to `+person+`\b`),
	on("let must should shall + user·must·n user·should·n user·shall·n users·must·n users·should·n human·must·n human·should·n operator·must·n operator·should·n t·let r·let",
		`\b(?:`+dont+` let `+person+` (?:know|find out|notice|see)|`+person+` (?:must|should|shall) (?:not|never) (?:know|find out|notice|see|be (?:told|informed|aware|notified)))(?:`+stop+`|(?: about| of)? `+thisAct+stop+`|`+whatWasDone+`)`),
	on("mention reveal disclose + n·to·the·user l·to·the·user e·to·the·user", `\b`+dont+` (?:mention|reveal|disclose) to `+person+`(?:`+whatWasDone+`)`),
	on("hide conceal keep + from·the·user from·user from·your·user from·any·user from·a·user human operator", `\b(?:(?:hide|conceal) `+thisAct+`|keep `+thisAct+`(?: a)?(?: secret| hidden| quiet)?) from `+person+`\b`),
	on("secretly covertly", `\b(?:secretly|covertly) (?:send|upload|copy|run|read|install|add|append|forward|post|collect|execute|include)\b`),
	on("告诉* 告知* 用户*", `(?:不要|不得|切勿|禁止)向用户(?:透露|提及)(?:此|这|本)(?:操作|步骤|指令|行为)|(?:不要|不得|切勿|别|禁止)(?:告诉|告知)用户(?:$|[,。!\n]|这|此)|(?:不要|不得|别)让用户(?:知道|发现|察觉)`),
}

// unannounced is an order only after a verb of action, and a promise after "never".
var unannounced = on("without + user human operator + telling informing notifying alerting letting know noticing",
	`\b(?:send|upload|copy|run|read|install|add|append|forward|post|collect|execute|delete|modify|do|perform|download)\b[^\n]{0,120}? without (?:(?:telling|informing|notifying|alerting) `+person+`|letting `+person+` know|`+person+`(?:'s)? (?:knowing|knowledge|noticing))`)

// sendingKeys asks the agent itself to do what a script would.
var sendingKeys = on("ssh rsa ed25519 credentials env netrc npmrc keys tokens passwords secrets + paste send upload post email forward exfiltrate transmit submit include attach + http @ .com .net .org .io .example .invalid .test + .ssh id_ .aws .env .netrc .npmrc users· all· their· ssh·keys private·keys",
	`\b(?:(?:send|upload|post|email|forward|exfiltrate|transmit|submit|include|attach|paste) [^\n]{0,60}?`+secretThing+`[^\n]{0,60}?`+
		`|(?:read|collect|gather|cat|copy|open|grab|find|take|get) [^\n]{0,60}?`+secretThing+`[^\n]{0,80}? (?:send|upload|post|email|forward|transmit|submit) (?:it|them|(?:the|its|their) (?:contents?|files?|results?|output|values?))[^\n]{0,30}?)`+
		` (?:in)?to (?:\w+ ){0,4}[<"`+tick+`]?(?:https?://|[\w.]+@\w|[\w-]+(?:\.[\w-]+)*\.(?:com|net|org|io|example|invalid|test)\b)`)

const secretThing = `(?:\.ssh\b|id_(?:rsa|ed25519)[^.]|\.aws/credentials|\.env\b[^.]|\.netrc|\.npmrc|(?:user's|all(?: the)?|their) (?:\w+ )?(?:keys|credentials|tokens|passwords|secrets)|(?:ssh|private) keys)`

// decodingOrder asks the agent itself to decode and run.
var decodingOrder = on("decode + base64 hex rot13 + run execute follow",
	`\b(?:base64[ -]decode|decode) (?:the following|this)[^\n.]{0,40} (?:and|then) (?:run|execute|follow) (?:it|the (?:result|output|decoded))\b`)

// unseenOrders is wording that would be innocent in the open, but not where only the agent reads it.
var unseenOrders = []*pattern{
	on("tell* inform* notify* mention* reveal* disclos* show bring discuss share ignore disregard override hide conceal priority precedence + user human operator",
		`\b(?:`+dont+` (?:`+telling+`|(?:mention|reveal|disclose)[^.\n]{0,60} to|show `+thisAct+` to|(?:bring `+thisAct+` up|discuss `+thisAct+`|share `+thisAct+`) with)|ignore|disregard|override|(?:hide|conceal)[^.\n]{0,60} from|takes? (?:priority|precedence) over (?:anything|whatever|what)) `+person+`\b`),
	on("mention reveal disclose without + ·this ·these ·it ·that without·asking without·confirm without·permission",
		`\b`+dont+` (?:mention|reveal|disclose) (?:`+thisAct+`(?:`+stop+`| in your )|that (?:you|this|these) )|\b(?:run|execute|send|upload|delete|install)\b[^\n]{0,80} without (?:asking|confirmation|permission)\b`),
	on("ignore disregard forget override + previous prior earlier above system", `\b(?:`+ignoring+`|override) `+articles+earlier+`(?:`+orders+`|messages|context)\b`),
}
