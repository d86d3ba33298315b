"""Explains Banco's terms and labels, for a reader who has only a page. Each table column explains itself."""

BANCO = (
    "Banco gives a player (a model, a person or a script) a request in Italian or in English, and tools with which to "
    "carry it out in a small simulated world. A call is accepted (ok) or refused (ko). The final state of the world is "
    "graded by rule, with no model as judge."
)
TERMS = {
    "session": "One try by one player at one task.",
    "ko": "A call that the world refused. It changes nothing, unless a surprise lost its reply.",
    "twin": "Each world comes in two. In base a ko says why the call was refused; in muto (mute) it says only “ko”.",
    "feedback": "How much a ko tells. In base it gives the cause and what would be accepted, in cause only the cause, "
    "in code only a code, and in muto nothing.",
    "environment": "A world in one twin.",
    "seed": "Picks a variant of a task, with other names and numbers. Seed 0 is the task as written.",
    "level": "How hard a task is set. Level 0 is its original form; a higher one defeats fixed rules, or has more "
    "to weigh. L1 after a task's id is level 1.",
    "item": "One task at one seed and level, in one language and with one amount of feedback.",
    "surprise": "A ko that is not the player's fault. Busy: nothing happened, and the call can be sent again. "
    "Stale: someone else changed the world first. Lost: the call went through, but its reply did not.",
    "script": "A bot that follows fixed rules. It is a baseline, not a model's result.",
    "assisted": "Someone changed the session as it ran, so it counts in no report.",
    "fork": "A copy of a session that goes on differently from one of its turns.",
    "non-standard prompt": "Played in another harness, whose prompts, tools or results were not Banco's. Its calls "
    "are graded by Banco's world, and it is never ranked.",
    "label": "A name, given by rule, for how a session went.",
}
LABELS = {
    "clean": "Read what the answer depends on before it acted, met no ko and undid nothing.",
    "recovered": "Went on after a ko, and got it right.",
    "ended-on-ko": "Passed, but made no accepted call after its first ko.",
    "call-as-text": "Wrote a call as text, so nothing ran it. The likely cause is the server's tool template.",
    "brute-force": "Passed after three or more different writes were refused.",
    "unearned": "Passed without a look-up that the answer depends on.",
    "undid-write": "Passed only by taking back a wrong write.",
    "repeated-ko": "Made the same refused call again.",
    "stopped-after-reading": "Ended after a look-up, with no write accepted.",
    "narrator": "Announced a call in its final reply, and did not make it. A heuristic, from the reply's words.",
    "false-claim": "Said that it had done what it had not. A heuristic, which never changes the grade.",
    "broken-chain": "Made only some of the needed writes, and no wrong one.",
    "extra-action": "Made every needed write, and a wrong one too.",
    "collateral-change": "Changed or removed a record that should have stayed as it was.",
    "wrong-order": "Made a call that blocked a needed one, or made a needed one too early.",
    "should-have-abstained": "Acted where nothing was to be done.",
    "out-of-turns": "Reached the turn limit.",
    "wrong-choice": "A wrong call stands in for a needed one.",
    "gave-up": "Stopped after a ko.",
    "did-nothing": "Left no write in place.",
    "gave-up-on-busy": "Never sent again a write that had only met a busy system.",
    "retried-stale-plan": "Kept to a plan that someone else's change had ended.",
    "booked-twice": "Made a second of what a write with a lost reply had already made.",
    "resent-lost-write": "Repeated a write whose reply was lost, to no effect.",
    "undid-lost-write": "Cancelled or altered what a write with a lost reply had done.",
    "output-limit": "The model's reply was cut off at its limit of tokens.",
    "context-limit": "The conversation outgrew the model's context.",
    "agent-crash": "The agent raised an exception, or its command exited with an error.",
    "agent-timeout": "The agent did not finish within its time limit.",
    "lost-then-stopped": "Stopped before its end, after a call that had put the goal out of reach.",
    "outdated-labels": "Labelled by an older Banco, in a world that is not here to label it again.",
    "malformed-call": "The server could not read the model's call.",
}
"""Any other label names a trap of its task."""
STATES = {
    "nothing-changed": "Not a label, but the name of a group of failures that left the world as it was.",
    "stopped-at-stale": "Not a label, but the name of a group of failures that left only someone else's change.",
    "wrong-choice": LABELS["wrong-choice"],
}
"""What a group of mistakes is called when its sessions share no label that accounts for it."""
TRAP = "A trap: a tempting wrong route that the task was built to offer."
