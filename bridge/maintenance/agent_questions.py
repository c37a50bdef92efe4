"""What a person reads before an agent may delete, in English and Chinese."""

from bridge.contract.removing import BatchPlan, PlannedFamily
from bridge.contract.text import one_line, size_text

# DSH shows a question's options as they are, whatever its language.
YES, NO = "Delete / 删除", "Keep / 保留"

_WORDS = {
    "en": {
        "permanent": "Delete permanently ({count}, {size} in all)? This cannot be undone.",
        "bin": "Move to the bin ({count}, {size} in all)? This can be undone.",
        "force": "Running work will be stopped.",
        "one": "1 session",
        "many": "{count} sessions",
        "subagents": "subagent sessions: {count}",
        "pinned": "pinned",
        "running": "running",
    },
    "zh": {
        "permanent": "永久删除（{count}，共 {size}）？此操作无法撤销。",
        "bin": "移到回收站（{count}，共 {size}）？此操作可以撤销。",
        "force": "正在运行的任务将被停止。",
        "one": "1 个会话",
        "many": "{count} 个会话",
        "subagents": "{count} 个子代理会话",
        "pinned": "已置顶",
        "running": "运行中",
    },
}


def question_text(plan: BatchPlan, *, permanent: bool, force: bool) -> dict[str, str]:
    def text(words: dict[str, str]) -> str:
        count = words["one" if plan.count == 1 else "many"].format(count=plan.count)
        ask = words["permanent" if permanent else "bin"].format(
            count=count, size=size_text(plan.bytes)
        )
        return "\n".join([ask, *[words["force"]] * force, *(_line(n, words) for n in plan.items)])

    return {language: text(words) for language, words in _WORDS.items()}


def _line(item: PlannedFamily, words: dict[str, str]) -> str:
    facts = [size_text(item.total_bytes)]
    facts += [words["subagents"].format(count=item.subagents)] * bool(item.subagents)
    facts += [words["pinned"]] * item.pinned + [words["running"]] * item.running
    return f"• “{one_line(item.title or item.session_id, 80)}” ({', '.join(facts)})"
