"""The bar chart of moves a second, drawn from saved results."""

from typing import Any

_OURS, _OTHERS, _INK, _FAINT = "#17694a", "#aab2bb", "#1f2328", "#59636e"
_WIDTH, _BARS_FROM, _LONGEST = 720, 290, 360
# For each measure: its heading, and each bar's contender and label.
_GROUPS = {
    "moves": (
        "One move a request",
        {
            "ours": "Rummy Referee, synced to disk",
            "ours_with_keys": "  with an idempotency key on each",
            "ours_with_streams": "  with a stream on each game",
            "peer_files": "boardgame.io on files, not synced",
            "peer_files_unstalled": "  in its rounds with no stall",
            "empty_route": "An empty route with one synced append",
        },
    ),
    "batch": (
        "Batches against memory",
        {
            "ours": "Rummy Referee, 32 a request, synced",
            "ours_with_keys": "  with an idempotency key on each",
            "peer_memory": "boardgame.io in memory, one at a time",
        },
    ),
}


def draw(results: dict[str, Any]) -> str:
    if missing := [measure for measure in _GROUPS if measure not in results]:
        raise SystemExit(f"The chart needs results. Run `python -m benchmarks {' '.join(missing)}` first.")
    rates = {
        (measure, name): results[measure]["details"][name]["per_second"]
        for measure, (_, bars) in _GROUPS.items()
        for name in bars
        if name in results[measure]["details"]
    }
    parts, y = [_text(16, 28, "Moves a second, with the server on one core", 'font-size="16" font-weight="600"')], 34
    for measure, (heading, bars) in _GROUPS.items():
        y += 26
        parts.append(_text(16, y, heading, f'font-weight="600" fill="{_FAINT}"'))
        for name, label in bars.items():
            if (measure, name) not in rates:
                continue
            y += 26
            rate, colour = rates[measure, name], _OURS if name.startswith("ours") else _OTHERS
            length = round(rate / max(rates.values()) * _LONGEST)
            parts.append(_text(32 if label.startswith(" ") else 16, y, label.strip()))
            parts.append(f'<rect x="{_BARS_FROM}" y="{y - 14}" width="{length}" height="19" fill="{colour}"/>')
            parts.append(_text(_BARS_FROM + length + 6, y, f"{rate:,.0f}"))
        y += 8
    size = f'width="{_WIDTH}" height="{y + 12}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {_WIDTH} {y + 12}" role="img"',
            f' font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{_INK}">',
            "<title>Moves a second of Rummy Referee and boardgame.io</title>",
            f'<rect {size} fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def _text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{words}</text>'
