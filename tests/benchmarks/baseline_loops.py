"""The training loops that ours is measured against, as their readers would type them."""

import numpy as np

X = np.nan
THETA_0 = [
    [X, 1, 1, X],
    [X, 1, X, 1],
    [X, X, 1, 1],
    [1, 1, 1, X],
    [X, X, 1, 1],
    [1, X, X, X],
    [1, X, X, X],
    [1, 1, X, X],
]
STRIDES = (-3, 1, 3, -1)


def softmax_by_row(theta):
    weights = np.exp(theta)
    return np.nan_to_num(np.array([row / np.nansum(row) for row in weights]))


def gradient_by_entry(theta, pi, history):
    gradient = np.zeros_like(theta)
    for state, action in np.argwhere(~np.isnan(theta)).tolist():
        here = [taken for visited, taken in history if visited == state]
        gradient[state, action] = (here.count(action) - pi[state, action] * len(here)) / len(
            history
        )
    return gradient


def softmax_at_once(theta):
    weights = np.exp(theta)
    return np.nan_to_num(weights / np.nansum(weights, axis=1, keepdims=True))


def gradient_at_once(theta, pi, history):
    counts = np.zeros_like(theta)
    for pair in history:
        counts[pair] += 1
    return (counts - pi * counts.sum(axis=1, keepdims=True)) / len(history)


def book_loop(episodes, seed=0, vectorised=False):
    """`np.random.choice` for each move; the whole table updated and softmaxed each episode.

    The book goes row by row and entry by entry. A reader who knows NumPy would vectorise.
    """
    softmax = softmax_at_once if vectorised else softmax_by_row
    gradient = gradient_at_once if vectorised else gradient_by_entry
    np.random.seed(seed)
    theta = np.array(THETA_0)
    pi = softmax(theta)
    for _ in range(episodes):
        history, state = [], 0
        while state != 8:
            action = np.random.choice(4, p=pi[state])
            history.append((state, action))
            state += STRIDES[action]
        theta = theta + 0.1 * gradient(theta, pi, history)
        old_pi, pi = pi, softmax(theta)
        yield pi, history, np.abs(pi - old_pi).sum()


def tutorial_q_learning(episodes, seed=0, eta=0.5, epsilon=0.1):
    """`gymnasium.make`, `np.argmax` and `np.max` on the cliff. Returns the moves made."""
    import gymnasium

    np.random.seed(seed)
    env = gymnasium.make("CliffWalking-v1")
    env.action_space.seed(seed)
    q = np.zeros((env.observation_space.n, env.action_space.n))
    moves = 0
    for _ in range(episodes):
        state, _ = env.reset()
        done = False
        while not done:
            explore = np.random.random() < epsilon
            action = env.action_space.sample() if explore else np.argmax(q[state])
            next_state, reward, ended, cut_off, _ = env.step(action)
            q[state, action] += eta * (reward + np.max(q[next_state]) - q[state, action])
            state, done, moves = next_state, ended or cut_off, moves + 1
    return moves
