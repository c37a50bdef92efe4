"""The look of an HTML export. It is Python so that both packages ship it."""

STYLE = """
:root {
  color-scheme: light dark;
  --page: #fff; --ink: #1b1d22; --dim: #626975; --line: #dfe2e8; --well: #f5f6f8;
  --user: #edf2ff; --link: #2b54d4; --bad: #b3261e; --del: #fdeceb; --ins: #e3f6e8;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #16171a; --ink: #e6e8ec; --dim: #9aa1ad; --line: #33363d; --well: #1f2126;
    --user: #212a40; --link: #8fabff; --bad: #ff9b93; --del: #40211f; --ins: #193323;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 52rem; margin: 0 auto; padding: 2.5rem 1.25rem 4rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink);
  font: 15px/1.6 system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", sans-serif;
}
a { color: var(--link); }
h1 { margin: 0; font-size: 1.6rem; line-height: 1.3; }
nav + article, article + article {
  margin-top: 3rem; padding-top: 2.5rem; border-top: 1px solid var(--line);
}
section { margin: 1.25rem 0; }
.user { padding: .75rem 1rem; border-radius: 12px; background: var(--user); }
.speaker { margin: 0 0 .35rem; font-size: .85rem; }
.speaker span { margin-left: .4rem; color: var(--dim); font-weight: 400; }
.facts, .note, figcaption { margin: .35rem 0; color: var(--dim); font-size: .85rem; }
.typed, .trouble { white-space: pre-wrap; }
.typed + .typed { margin-top: .75rem; }
.trouble {
  margin: .75rem 0; padding: .5rem .8rem; border-radius: 8px;
  background: var(--del); color: var(--bad);
}
figure { margin: .75rem 0 .25rem; }
img { display: block; max-width: 100%; border: 1px solid var(--line); border-radius: 8px; }

pre, code { font: .85rem/1.5 var(--mono); }
code { padding: .1em .35em; border-radius: 4px; background: var(--well); }
pre {
  margin: .5rem 0; padding: .6rem .8rem; border: 1px solid var(--line); border-radius: 8px;
  background: var(--well); white-space: pre-wrap; tab-size: 4;
}
pre code { padding: 0; }
details pre { max-height: 30rem; overflow: auto; }
pre.text { padding: 0; border: 0; background: none; color: var(--dim); }
.sh::before { content: "$ "; color: var(--dim); }
.diff { padding: .4rem 0; }
.diff > * { display: block; padding: 0 .8rem; text-decoration: none; }
.diff ins { background: var(--ins); }
.diff del { background: var(--del); }

.prose :is(p, ul, ol, table, blockquote) { margin: .6rem 0; }
.prose :is(h1, h2, h3, h4, h5, h6) { margin: 1.1rem 0 .4rem; font-size: 1rem; }
.prose :is(h1, h2) { font-size: 1.15rem; }
blockquote { padding-left: .9rem; border-left: 3px solid var(--line); color: var(--dim); }
hr { border: 0; border-top: 1px solid var(--line); }
table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: .3rem .75rem; border: 1px solid var(--line); text-align: left; }
th { background: var(--well); }

summary {
  display: flex; gap: .5rem; align-items: baseline; padding: .15rem 0;
  color: var(--dim); font-size: .875rem; white-space: nowrap; cursor: pointer;
}
summary::-webkit-details-marker { display: none; }
summary::before {
  content: ""; flex: none; align-self: center; width: .4rem; height: .4rem; margin: 0 .15rem;
  border: solid; border-width: 0 1.5px 1.5px 0; rotate: -45deg;
}
[open] > summary::before { rotate: 45deg; }
summary:hover, summary b { color: var(--ink); }
summary b { font-weight: 600; }
summary span { overflow: hidden; text-overflow: ellipsis; }
summary em { color: var(--bad); font-style: normal; }
.call > summary span { font: .8rem var(--mono); }
.thinking[open] > summary span { display: none; }
.thinking > div { color: var(--dim); }
details > div { margin: 0 0 .5rem .35rem; padding-left: .9rem; border-left: 1px solid var(--line); }
.subagent > div { border-left: 2px solid var(--link); }

@media print {
  :root { color-scheme: light; }
  body { max-width: none; padding: 0; font-size: 10.5pt; print-color-adjust: exact; }
  details pre { max-height: none; }
  summary { white-space: normal; }
  summary :is(b, em) { flex: none; }
  table { display: table; overflow-wrap: anywhere; }
  h1, .speaker, [open] > summary { break-after: avoid; }
  figure, tr { break-inside: avoid; }
  article + article { break-before: page; margin: 0; padding: 0; border: 0; }
}
"""
