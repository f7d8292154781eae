package progress

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/preflight/preflight/internal/command"
	"github.com/preflight/preflight/internal/git"
	"github.com/preflight/preflight/internal/proc"
	"github.com/preflight/preflight/internal/secret"
	"github.com/preflight/preflight/internal/words"
)

// Executor is what does the work: a shell command, or else a job of openclaw's.
type Executor struct {
	Command, CronID string
	// Timeout limits its run, and Wait the checking that follows.
	Timeout, Wait time.Duration
}

// IsSet reports whether there is an executor.
func (e Executor) IsSet() bool { return e.Command != "" || e.CronID != "" }

// execution is one run of the executor. Its output is masked.
type execution struct {
	spec   command.Spec
	exit   proc.Exit
	output []byte
	// ofOpenclaw is set if the output may be openclaw's JSON.
	ofOpenclaw bool
}

const (
	// maxOutput is how much is kept of each end of the executor's output.
	maxOutput = 64 << 10
	// maxTask keeps a title within what an environment can hold.
	maxTask = 8 << 10
)

// spec lacks the script.
func (e Executor) spec(dir string, env proc.Env, task string) command.Spec {
	dotenv, _ := readDocument(filepath.Join(dir, ".env"))
	task = words.Clip(strings.ReplaceAll(task, "\x00", " "), maxTask)
	return command.Spec{
		Dir:     dir,
		Env:     git.Unbind(env).With("PWD", dir).With("PREFLIGHT_NEXT_TASK", task),
		Timeout: e.Timeout,
		Secrets: slices.Concat(env, secret.Dotenv(string(dotenv))),
		Keep:    maxOutput,
	}
}

// waitAfter is zero for an executor that failed, unless the job may still run.
func (e Executor) waitAfter(ran *execution) time.Duration {
	cause, said := ran.diagnose()
	if ran.exit.OK() || cause == timedOut && !ran.exit.TimedOut || ran.ofOpenclaw && said == alreadyRunning {
		return e.Wait
	}
	return 0
}

// cause is a known way for an executor to fail.
type cause int

const (
	unknownCause cause = iota
	rateLimited
	authExpired
	missingDependency
	timedOut
)

var (
	// The groups are in the order of the causes. A number counts only where it reads as an HTTP status.
	symptom = words.Pattern(`(?i)(rate[ _-]?limit(?:ed|_error|_exceeded|s? (?:exceeded|reached|hit|error))|` +
		`(?:hit|exceeded|reached|error).{0,30}(?:rate|usage)[ _-]?limit|usage limit|too many requests` +
		`|(?:http|status|code|error)\W{0,3}429\b|^429\b|quota (?:\w+ )?(?:exceeded|exhausted)|exceeded .{0,30}quota|` +
		`insufficient_quota|resource_exhausted|overloaded|限流|频率限制|请求过于频繁|额度不足)` +
		`|(unauthori[sz]ed|unauthenticated|(?:http|status|code|error)\W{0,3}401\b|^401\b|` +
		`(?:token|session|credentials?|auth\w*|api[ _-]?key|login)[ _](?:\w+ )?(?:expired|revoked|invalid)` +
		`|(?:expired|invalid)[ _](?:\w+ )?(?:token|credentials|api[ _-]?key|grant)|authentication[ _](?:failed|` +
		`error|required)|not logged in|log ?in again|认证失败|(?:登录|令牌|授权)已?(?:过期|失效)|` +
		`未登录)` +
		`|(command not found|: not found|no module named|ModuleNotFoundError|cannot find (?:module|package)|` +
		`not installed|missing dependenc|executable file not found|error while loading shared libraries` +
		`|is not recognized as an|spawn \S+ ENOENT|未找到命令|缺少依赖)` +
		`|(timed[ _-]?out|timeout (?:after|of|exceeded|error)|(?:gateway|request|connection|read|error:) timeout|` +
		`TimeoutError|deadline exceeded|超时)`)
	// Once it is known to have failed, the bare word will do.
	hint = words.Pattern(`(?i)(rate[ _-]?limit|\b429\b|quota)|(\b40[13]\b|\bauth\b|expired)|` +
		`(ENOENT|ImportError)|(timeout)`)
	errorLine     = words.Pattern(`(?i)error|fatal|fail|panic|错误|失败`)
	terminalCodes = words.Pattern(`\x1b\[[0-9;?]*[A-Za-z]`)
)

// diagnose returns the cause, and the line of the output that best shows it.
func (ran *execution) diagnose() (cause, string) {
	const considered = 20
	var lines []string
	output := terminalCodes().ReplaceAllString(string(ran.output), "")
	if ran.ofOpenclaw {
		output = openclawWords(output)
	}
	for line := range strings.FieldsFuncSeq(output, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.Join(strings.Fields(line), " ")
		if strings.Trim(line, "{}[],") != "" {
			lines = append(lines, line)
		}
	}
	lines = lines[max(0, len(lines)-considered):]
	slices.Reverse(lines)
	said := ""
	if len(lines) > 0 {
		said = lines[0]
	}
	if ran.exit.TimedOut {
		return timedOut, said
	}
	patterns := []*regexp.Regexp{symptom()}
	if !ran.exit.OK() {
		patterns = append(patterns, hint())
	}
	for _, pattern := range patterns {
		for _, line := range lines {
			if match := pattern.FindStringSubmatch(line); match != nil {
				return cause(1 + slices.IndexFunc(match[1:], func(group string) bool { return group != "" })), line
			}
		}
	}
	if i := slices.IndexFunc(lines, errorLine().MatchString); i >= 0 && !ran.exit.OK() {
		said = lines[i]
	}
	if ran.exit.Code == command.ExitNotFound {
		return missingDependency, said
	}
	return unknownCause, said
}

// causes names each cause, and says what to do about it.
var causes = [...]struct{ name, remedy Phrase }{
	unknownCause: {remedy: Phrase{"read the executor's output in the evidence, and fix it", "查看证据中的执行器输出并修复"}},
	rateLimited: {Phrase{"rate limit", "触发限流"},
		Phrase{"wait for the rate limit to lift, or run the executor less often", "等待限流解除，或降低执行频率"}},
	authExpired: {Phrase{"expired auth", "认证失效"}, Phrase{"renew the executor's credentials", "更新执行器的凭据"}},
	missingDependency: {Phrase{"missing dependency", "缺少依赖"},
		Phrase{"install what the executor lacks, or put it on PATH", "安装缺少的依赖，或将其加入 PATH"}},
	timedOut: {Phrase{"timeout", "超时"}, Phrase{"give the executor a smaller task, or more time", "拆小任务，或给执行器更多时间"}},
}

// explain names the executor in the report that followed it.
func (ran *execution) explain(r *Report) {
	cause, said := ran.diagnose()
	code := verbatim(strconv.Itoa(ran.exit.Code))
	var what Phrase
	switch {
	case ran.exit.TimedOut:
		what = phrase("the executor timed out (timeout %s)", "执行器超时（限时 %s）", verbatim(words.Duration(ran.spec.Timeout)))
	case ran.exit.OK() && r.Detected():
		return
	case cause != unknownCause:
		what = phrase("the executor failed (%s, exit %s)", "执行器失败（%s，退出码 %s）", causes[cause].name, code)
	case !ran.exit.OK():
		what = phrase("the executor failed (exit %s)", "执行器失败（退出码 %s）", code)
	default:
		what = phrase("the executor ran and changed nothing", "执行器已运行，但没有产出")
	}
	if said != "" {
		what = phrase("%s: %s", "%s：%s", what, quoted(said))
	}
	if r.Detected() {
		r.risk(ExecutorFailed, what)
		return
	}
	r.Blocker = what.and(r.Blocker)
	r.Current = causes[cause].remedy
}
