package words

// The words that people write for the state of a task, as alternatives of a regular expression. Those that deny come first.
const (
	OpenWords      = `not[ _-]?(?:yet[ _-])?(?:started|done|completed?|implemented|verified)|incomplete|unstarted|to[ _-]?do|open|pending|new|ready|planned|queued|backlog|未开始|未完成|待办|待处理|待完成`
	ActiveWords    = `in[ _-]?(?:progress|review)|wip|doing|active|started|ongoing|running|partially[ _-](?:completed?|done|implemented)|partial|进行中|处理中`
	BlockedWords   = `blocked|on[ _-]hold|waiting|paused|deferred|stuck|已?阻塞|受阻|暂停`
	DoneWords      = `done|completed?|finished|closed|resolved|fixed|implemented|verified|passed|shipped|merged|已?完成|已解决|已关闭`
	CancelledWords = `cancell?ed|dropped|skipped|obsolete|superseded|descoped|withdrawn|abandoned|won['’]?t[ _-]?(?:do|fix)|已?取消|已放弃`
)
