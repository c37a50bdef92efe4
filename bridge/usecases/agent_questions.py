"""What a person reads before an agent may delete, in English and Chinese."""

import re

from bridge.contract.agent import Approval, Choice
from bridge.contract.removing import BatchPlan, PlannedFamily
from bridge.contract.text import one_line, size_text

YES, NO = "Delete / 删除", "Keep / 保留"

_EN = {
    "permanent": "Delete {count} ({size}) permanently? This cannot be undone.",
    "bin": "Move {count} ({size}) to the bin? This can be undone.",
    "force": " Running work will be stopped.",
    "one": "1 session",
    "many": "{count} sessions",
    "subagents": "subagent sessions: {count}",
    "sides": "side conversations: {count}",
    "pinned": "pinned",
    "running": "running",
    "binned": "erased from the bin too: {count}",
    "terminals": "terminals that will be closed: {count}",
    "queued": "queued prompts: {count}",
    "reminders": "reminders: {count}",
}
_ZH = {
    "permanent": "永久删除 {count}（{size}）？此操作无法撤销。",
    "bin": "将 {count}（{size}）移到回收站？此操作可以撤销。",
    "force": "正在运行的任务将被停止。",
    "one": "1 个会话",
    "many": "{count} 个会话",
    "subagents": "{count} 个子代理会话",
    "sides": "{count} 个侧边对话",
    "pinned": "已置顶",
    "running": "运行中",
    "binned": "同时从回收站删除：{count}",
    "terminals": "将被关闭的终端：{count}",
    "queued": "排队中的消息：{count}",
    "reminders": "提醒：{count}",
}
_BOTH = {key: f"{_EN[key]} / {_ZH[key]}" for key in _EN}
_MARKUP = re.compile(r"[\\`*_\[\]<>&~$]")


def approval(plan: BatchPlan, *, permanent: bool, force: bool) -> Approval:
    """DSH picks the language. Its line breaks show thanks to a style of our page's."""

    def text(words: dict[str, str]) -> str:
        items = (f"• {_described(item, words)}" for item in plan.items)
        return "\n".join([_asking(plan, words, permanent, force), *items])

    return Approval(text(_EN), {"en": text(_EN), "zh": text(_ZH)})


def choice(plan: BatchPlan, *, permanent: bool, force: bool) -> Choice:
    """DSH shows a question as it is, whatever the page's language, so it holds both."""
    question = " ".join(_asking(plan, words, permanent, force) for words in (_EN, _ZH))
    detail = "\n".join(f"- {_literal(_described(item, _BOTH))}" for item in plan.items)
    return Choice("session_delete", question, detail, [{"label": NO}, {"label": YES}])


def _literal(text: str) -> str:
    """In Markdown a title could load an image or hide lines. DSH reads backslashes as TeX."""
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", text)


def _asking(plan: BatchPlan, words: dict[str, str], permanent: bool, force: bool) -> str:
    total = plan.count + sum(bool(n.entry_id) for item in plan.items for n in item.descendants)
    count = words["one" if total == 1 else "many"].format(count=total)
    ask = words["permanent" if permanent else "bin"].format(
        count=count, size=size_text(plan.total_bytes)
    )
    return ask + words["force"] if force else ask


def _described(item: PlannedFamily, words: dict[str, str]) -> str:
    """With the start of its id, since titles repeat.

    The rest is only counted: DSH copies this into the caller's log, where it outlives the delete.
    """
    facts = [one_line(item.session_id.removeprefix("session-")[:8], 8), size_text(item.total_bytes)]
    flags = {"pinned": item.pinned, "running": item.running}
    counts = {
        "subagents": item.subagents,
        "sides": item.side_conversations,
        "binned": sum(bool(each.entry_id) for each in item.descendants),
        "terminals": len(item.terminals),
        "queued": len(item.queued_prompts),
        "reminders": sum(each.active for each in item.reminders),
    }
    facts += [words[kind].format(count=count) for kind, count in counts.items() if count]
    facts += [words[flag] for flag, holds in flags.items() if holds]
    return f"“{one_line(item.title or item.session_id, 80)}” ({', '.join(facts)})"
