"""Where a pattern lies under a cue: found by Gauss-Newton steps on the two in grey.

A *pose* is (top, left, height, width, turn): the part of the pattern that the cue shows, in shares
of the pattern's sides, and an angle in radians about its middle.
"""

import numpy as np

from learning.recall.arithmetic import F, eliminate, fill_gram
from learning.runtime import inlined, kernel


def poses_of(boxes: np.ndarray) -> np.ndarray:
    """The poses in which the pattern fills these boxes of the cue."""
    sides = boxes[..., 2:] - boxes[..., :2]
    return np.concatenate([-boxes[..., :2] / sides, 1 / sides, 0 * sides[..., :1]], axis=-1)


@kernel
def warp(picture: np.ndarray, pose: np.ndarray, view: np.ndarray, inside: np.ndarray) -> None:
    """Sample an (H, W, C) picture bilinearly into a flat view. Its edges go on outwards."""
    height, width, channels = picture.shape
    flat, line = picture.ravel(), width * channels
    cos, sin = np.cos(pose[4]), np.sin(pose[4])
    down_step, right_step = F(pose[2] * sin), F(pose[3] * cos)
    for y in range(height):
        dy, dx = y - (height - 1) / 2, -(width - 1) / 2
        first_down = F((pose[0] + pose[2] / 2) * height - 0.5 + pose[2] * (cos * dy + sin * dx))
        first_right = F((pose[1] + pose[3] / 2) * width - 0.5 + pose[3] * (cos * dx - sin * dy))
        for x in range(width):
            down, right = first_down + F(x) * down_step, first_right + F(x) * right_step
            v, u = min(max(down, F(0)), F(height - 1)), min(max(right, F(0)), F(width - 1))
            inside[np.uintp(y * width + x)] = abs(v - down) + abs(u - right) < F(0.3)
            row, column = min(int(v), height - 2), min(int(u), width - 2)
            v, u = v - F(row), u - F(column)
            for c in range(channels):
                at = row * line + column * channels + c
                a, b = flat[np.uintp(at)], flat[np.uintp(at + channels)]
                p, q = flat[np.uintp(at + line)], flat[np.uintp(at + line + channels)]
                upper, lower = a + u * (b - a), p + u * (q - p)
                view[np.uintp(y * line + x * channels + c)] = upper + v * (lower - upper)


@inlined
def soften(errors: np.ndarray, votes: np.ndarray, rounds: int, roots: np.ndarray) -> np.float32:
    """Roots of weights that leave out large errors, the more so with each round.

    Returns the size of the errors that are left in.
    """
    scale = F(1e3)
    for _ in range(rounds):
        total = count = F(1e-12)
        for i in range(len(errors)):
            weight = votes[i] / (F(1) + (errors[i] / scale) ** 2)
            total += weight * abs(errors[i])
            count += weight
        scale = F(1.8) * total / count + F(1e-5)
    for i in range(len(errors)):
        roots[i] = np.sqrt(votes[i]) / (F(1) + (errors[i] / (F(2) * scale)) ** 2)
    return scale


@inlined
def _loss(values: np.ndarray, errors: np.ndarray, votes: np.ndarray) -> np.float32:
    """The mean error, with those beyond a fifth of the cue's contrast counting about alike."""
    count = mean = contrast = loss = F(1e-9)
    for i in range(len(values)):
        count += votes[i]
        mean += votes[i] * values[i]
    for i in range(len(values)):
        contrast += votes[i] * abs(values[i] - mean / count)
    for i in range(len(values)):
        loss += votes[i] * abs(errors[i]) / (abs(errors[i]) + F(0.2) * contrast / count)
    return loss / count


@kernel
def align(
    cues: np.ndarray,
    votes: np.ndarray,
    patterns: np.ndarray,
    poses: np.ndarray,
    steps: int,
    rounds: int,
    stretchy: bool,
) -> np.ndarray:
    """Improve (cues, count, 5) poses of (cues, count, H, W, 1) patterns, in place.

    Returns for each the size of what it leaves unexplained. Sides change only if `stretchy`.
    """
    count, tried, height, width, _ = patterns.shape
    size, free = height * width, 7 if stretchy else 5
    left_over = np.empty((count, tried))
    work = np.empty((4, size), F)
    view, inside, errors, roots = work[0], work[1], work[2], work[3]
    rows, gram = np.empty((free + 1, size), F), np.empty((free + 1, free + 1))
    for cue in range(count):
        values, seen = cues[cue].ravel(), votes[cue].ravel()
        for n in range(tried):
            pose, gain, offset = poses[cue, n], F(1), F(0)
            for step in range(steps + 1):
                warp(patterns[cue, n], pose, view, inside)
                for i in range(size):
                    inside[i] *= seen[i]
                if step == 0:
                    gain, offset = _exposure(values, view, inside)
                for i in range(size):
                    errors[i] = values[i] - gain * view[i] - offset
                if step == steps:
                    left_over[cue, n] = _loss(values, errors, inside)
                    break
                scale = soften(errors, inside, rounds, roots)
                _derivatives(view, width, gain, rows)
                for i in range(size):
                    rows[free, i] = errors[i]
                for row in rows:
                    for i in range(size):
                        row[i] *= roots[i]
                fill_gram(rows, gram)
                for a in range(free):  # a prior of small steps, for flat or noisy pictures
                    gram[a, a] += scale**2 * (10 if a < 2 else 2000) + 1e-9
                eliminate(gram, free)
                offset, gain = F(offset + gram[0, free]), F(max(gain + gram[1, free], 0.2))
                pose[4] = min(max(pose[4] + gram[4, free], -0.25), 0.25)
                for axis in range(2):
                    growth = min(max(gram[5 + axis, free], -0.1), 0.1) if stretchy else 0.0
                    move = min(max(gram[2 + axis, free], -0.06), 0.06)
                    pose[axis] += pose[2 + axis] * (move - growth / 2)
                    pose[2 + axis] *= 1 + growth
    return left_over


@inlined
def _exposure(
    values: np.ndarray, view: np.ndarray, known: np.ndarray
) -> tuple[np.float32, np.float32]:
    count = mean = view_mean = power = product = F(1e-9)
    for i in range(len(values)):
        count += known[i]
        mean += known[i] * values[i]
        view_mean += known[i] * view[i]
    mean, view_mean = mean / count, view_mean / count
    for i in range(len(values)):
        power += known[i] * (view[i] - view_mean) ** 2
        product += known[i] * (view[i] - view_mean) * (values[i] - mean)
    gain = min(max(product / power, F(0.4)), F(2.5))
    return gain, mean - gain * view_mean


@inlined
def _derivatives(view: np.ndarray, width: int, gain: np.float32, rows: np.ndarray) -> None:
    """Of the view, by offset, gain, two moves, the turn, and two stretches if there is room."""
    height = len(view) // width
    for y in range(height):
        above, below = view[max(y - 1, 0) * width :], view[min(y + 1, height - 1) * width :]
        line, dy = view[y * width :], F(y - (height - 1) / 2)
        for x in range(width):
            at, dx = np.uintp(y * width + x), F(x) - F((width - 1) / 2)
            down = F(0.5) * gain * (below[x] - above[x])
            before, after = line[np.uintp(max(x - 1, 0))], line[np.uintp(min(x + 1, width - 1))]
            right = F(0.5) * gain * (after - before)
            rows[0, at], rows[1, at] = F(1), line[x]
            rows[2, at], rows[3, at] = down * F(height), right * F(width)
            rows[4, at] = down * dx - right * dy
            if len(rows) > 6:
                rows[5, at], rows[6, at] = down * dy, right * dx
