"""Made-up text that compresses as real conversations do."""

from __future__ import annotations

import random
from typing import ClassVar

from tests.rig.homes.files import Json

ENGLISH = """the to a of and in is it that for this with file test we not on error now should run
code function so check can then from fix add use build change value return if new read first
session config type list user call update missing import module request server cache path log"""
CHINESE = """的 了 我 在 是 这个 一下 文件 测试 需要 可以 问题 代码 修改 没有 现在 配置 错误
函数 检查 会话 删除 然后 已经 使用 运行 接口 数据 添加 目录 日志 修复 返回 插件
页面 请求 构建 缓存"""
CODE_LINES = (
    "import {{ {0}, {1} }} from './{2}.js';",
    "export async function {0}({1}, options = {{}}) {{",
    "    const {0} = await this.{1}.get({2});",
    '    if (!{0}) throw new Error("{1} is not defined");',
    "        return self.{0}({1}, timeout=None)",
    "    // {0} {1} {2}",
    "    }}",
    "src/components/{0}/{1}.test.ts ... passed",
)


class Corpus:
    """Pools of Zipf-distributed English, Chinese and code, which are sliced to make text."""

    _made: ClassVar[dict[object, tuple[dict[str, str], tuple]]] = {}

    def __init__(self, rng: random.Random, words: int) -> None:
        self._rng = rng
        key = rng.getstate(), words
        if key not in self._made:  # it is most of the time that a small home takes
            self._made[key] = self._make_pools(words), rng.getstate()
        self._pools, state = self._made[key]
        rng.setstate(state)

    def _make_pools(self, words: int) -> dict[str, str]:
        syllables = [c + v for c in "bcdfghlmnprstv" for v in ("a", "e", "i", "o", "er", "in")]
        hanzi = [chr(code) for code in range(0x4E00, 0x7000, 4)]
        english = ENGLISH.split() + self._coin(syllables, 3)
        chinese = ["，", "。", *CHINESE.split(), *self._coin(hanzi, 2)]
        return {
            "en": " ".join(self._zipf(english, words)),
            "zh": "".join(self._zipf(chinese, words)),
            "code": "\n".join(self._code(self._zipf(english[40:], words))),
        }

    def take(self, pool: str, mean: int) -> str:
        """About `mean` bytes of text, with a long tail."""
        source = self._pools[pool]
        size = 8 + int(mean * min(self._rng.lognormvariate(-0.5, 1.0), 12))
        return self.exactly(pool, min(size // 3 if pool == "zh" else size, len(source) // 2))

    def exactly(self, pool: str, characters: int) -> str:
        start = self._rng.randrange(len(self._pools[pool]) - characters)
        return self._pools[pool][start : start + characters].strip() or "ok"

    def _coin(self, parts: list[str], length: int) -> list[str]:
        return ["".join(self._rng.choices(parts, k=length)) for _ in range(20_000)]

    def _zipf(self, words: list[str], count: int) -> list[str]:
        return self._rng.choices(words, [1 / rank for rank in range(2, len(words) + 2)], k=count)

    def _code(self, names: list[str]) -> list[str]:
        lines = []
        for index in range(0, len(names) - 3, 3):
            lines.append(self._rng.choice(CODE_LINES).format(*names[index : index + 3]))
            if index % 2_000 == 0:  # checksums and commit ids that name no attachment
                lines.append(f"{self._rng.randbytes(self._rng.choice((20, 32))).hex()}  dist.tgz")
        return lines


class CorpusVoice:
    """An author's `Voice`, with the lengths that each part has in real conversations."""

    def __init__(self, rng: random.Random, corpus: Corpus) -> None:
        self._rng, self._corpus = rng, corpus
        self.system_prompt = corpus.exactly("en", 5_600)
        schema = {"type": "object", "properties": {"path": {"type": "string"}}}
        self.tools = [
            {"name": f"tool_{n}", "description": corpus.exactly("en", 800), "parameters": schema}
            for n in range(31)
        ]

    def prompt(self, language: str) -> str:
        return self._corpus.take(language, 160)

    def reasoning(self, language: str) -> str | None:
        return self._corpus.take(language, 2_400)

    def remark(self, language: str) -> str | None:
        return self._corpus.take(language, 160) if self._rng.random() < 0.5 else None

    def tool_arguments(self) -> Json:
        return {"command": self._corpus.take("code", 700)}

    def tool_output(self) -> str:
        return self._corpus.take("code", 7_000)

    def answer(self, language: str) -> str:
        return self._corpus.take(language, 1_200)
