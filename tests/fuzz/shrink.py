"""Makes a failing program smaller, a statement at a time. It finds the statements by their indentation."""


def smaller_versions(lines, at):
    """Without the statement that starts at a line, then with only the body of it."""
    def indent(line):
        return len(line) - len(line.lstrip())

    end = at + 1
    while end < len(lines) and (indent(lines[end]) > indent(lines[at]) or lines[end].strip() == "else"):
        end += 1
    closers = tuple(" " * indent(lines[at]) + word for word in ("end", "until"))
    if end == len(lines) or not lines[end].startswith(closers):
        return [lines[:at] + lines[end:]]
    without, body = lines[:at] + lines[end + 1:], [line[2:] for line in lines[at + 1:end]]
    return [without, lines[:at] + body + lines[end + 1:]] if body else [without]


def shrink(source, still_fails):
    lines, before = source.splitlines(keepends=True), None
    while lines != before:
        before = lines
        for at in reversed(range(len(lines))):
            if at < len(lines):
                lines = next((less for less in smaller_versions(lines, at) if still_fails("".join(less))), lines)
    return "".join(lines)
