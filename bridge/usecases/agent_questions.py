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
    "binned": "erased from the bin too: {names}",
    "terminals": "terminals that will be closed: {names}",
    "queued": "queued prompts: {names}",
    "reminders": "reminders: {names}",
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
    "binned": "同时从回收站删除：{names}",
    "terminals": "将被关闭的终端：{names}",
    "queued": "排队中的消息：{names}",
    "reminders": "提醒：{names}",
}
_BOTH = {key: f"{_EN[key]} / {_ZH[key]}" for key in _EN}
_MOST_NAMED = 10
_MARKUP = re.compile(r"[\\`*_\[\]<>&~$]")


def approval(plan: BatchPlan, *, permanent: bool, force: bool) -> Approval:
    """DSH picks the language, and shows the text as one paragraph."""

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
    ask = words["permanent" if permanent else "bin"].format(count=count, size=size_text(plan.bytes))
    return ask + words["force"] if force else ask


def _described(item: PlannedFamily, words: dict[str, str]) -> str:
    """With the start of its id, since titles repeat."""
    facts = [one_line(item.session_id.removeprefix("session-")[:8], 8), size_text(item.total_bytes)]
    counts = {"subagents": item.subagents, "sides": item.side_conversations}
    facts += [words[kind].format(count=count) for kind, count in counts.items() if count]
    flags = {"pinned": item.pinned, "running": item.running}
    facts += [words[flag] for flag, holds in flags.items() if holds]
    lists = {
        "binned": [
            n.title or n.first_prompt or n.session_id for n in item.descendants if n.entry_id
        ],
        "terminals": item.terminals,
        "queued": item.queued_prompts,
        "reminders": [reminder.title for reminder in item.reminders if reminder.active],
    }
    facts += [words[kind].format(names=_named(names)) for kind, names in lists.items() if names]
    return f"“{one_line(item.title or item.session_id, 80)}” ({', '.join(facts)})"


def _named(names: list[str]) -> str:
    more = f" +{len(names) - _MOST_NAMED}" if len(names) > _MOST_NAMED else ""
    return " ".join(f"“{one_line(name, 60)}”" for name in names[:_MOST_NAMED]) + more
