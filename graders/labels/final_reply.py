"""Reads what a final reply says of the work, in Italian or English. These are heuristics.

A reply is cut into clauses, and each is read by its grammar: person, tense, mood and negation. Any verb counts as an
action unless it is one of the few that cannot be one (seeing, saying, trying, failing), so a new world needs no words
of its own here. Every repetition in a pattern is bounded, which keeps the time linear.
"""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache

from banco.graders.labels.calls_as_text import call_as_text


class _Assertion(Enum):
    """What a clause says of the work."""

    COMING = auto()  # "I will book it"
    ACTED = auto()  # "I booked it"
    FINISHED = auto()  # "All done"
    FELL_SHORT = auto()  # "I could not book it"


_Pattern = Callable[[], re.Pattern[str]]


def _pattern(*alternatives: str) -> _Pattern:
    """Returns a function that compiles the pattern on first use. Together they would slow start-up by a tenth."""
    return cache(lambda: re.compile("|".join(alternatives), re.IGNORECASE))


def _one_of(words: str) -> str:
    """Returns a regular expression that matches any of the words, which are separated by spaces."""
    return f"(?:{'|'.join(words.split())})"


_CHARS_AT_EACH_END = 10_000
"""Only the start and the end of a very long reply are read, since that is where it sums up."""
_WORD = r"[^\W\d_]{1,24}"
_SENTENCE_END = re.compile(r"(?<=[.!?…])(?<!\d\.) |\n")
_CLAUSE_END = _pattern(
    r"[,;:!|()—–](?!\d)| - |(?<=\d\.) ",
    rf"\b{_one_of('e ed ma però quindi perciò perché mentre and but so because while')}\b",
)
# Markup and symbols, which are removed. So are the keys of quoted JSON, which name fields and assert nothing.
_DECORATION = re.compile(r"\"\w{1,40}\" ?:|[^\w\s.,;:!?…'|()—–-]|(?<!\w)_|_(?!\w)")
_NEGATION = _pattern(
    rf"\b{_one_of('non né nessun[oa]? niente nulla not no none nothing never neither cannot')}\b|n't\b"
)
_CONDITION = _pattern(
    rf"\b{_one_of('se qualora quando if unless whether once when')}\b",
    r"^(?:non )?appena\b|\buna volta\b|\bas soon as\b",
)
# "If you want, I will…" is an offer, whereas "I will check if…" is not.
_UP_TO_YOU = _pattern(r"\b(?:if|once|when) you\b", r"\bse (?:mi |lo )?(?:vuo[il]|prefer|desider|conferm|dai|dici)")

# Italian. Many nouns end in -o like a first-person verb, so one counts only beside a clitic, adverb or object.
_IT_ADVERB = _one_of(r"ora adesso subito poi prima allora dunque intanto infine anche già appena solo \w{2,20}mente")
_IT_NOT_A_VERB = _one_of(
    "ecco solo dopo tutto questo quello nessuno uno lo dello allo nello sullo io loro purtroppo certo perfetto ottimo "
    "entro verso sotto contro dentro secondo meno troppo molto poco tanto quanto quando meglio subito adesso pertanto "
    r"intanto soltanto almeno nemmeno ciao buongiorno però \w{1,20}[ae]ndo(?<!prendo)(?<!mando)"
)
_IT_NO_CALL = _one_of(
    "ho abbiamo sono siamo sar avr sto stiamo poss potr dev dobbiamo dovr vogli so sappiamo riesc sper cred pens "
    "riteng cap(?:isc|iamo) vedo not consigli suggerisc propong raccomand invit ricord segnal inform avvis conferm "
    "chied preg ringrazi scus augur salut rest riman(?:g|iamo) rimarr attend aspett lasci ferm rinunci arrend evit"
)
_IT_FIRST_PERSON = (
    rf"(?!{_IT_NOT_A_VERB}\b|{_IT_NO_CALL}(?:o|ò|i?amo|erò|irò|e?remo|emo)?\b|\w{{1,20}}(?:[ai]to|(?<!val)uto|[aie]nno|[ao]no)\b)"
    rf"{_WORD}o\b"
)
_IT_DETERMINER = _one_of(r"il lo la i gli le un uno una quest[oaie] quel(?:l[oae]|i)? qual[ie] tutt[ie] l(?=')")
_IT_COMPLEMENT = rf"(?:{_IT_DETERMINER}|{_IT_ADVERB}|con|tra|fra|se|(?:a|ad|di) {_WORD}(?:re|rl[oaie]))\b"
_IT_LEAD = rf"(?:(?:{_IT_ADVERB}|per prima cosa|a questo punto) ){{0,3}}"
_IT_CLITIC = _one_of("mi ti vi ci ne li la le gli gliel[oaie] lo(?!.(?:s[^aeiou]|z))")

_IT_ENDING = r"(?:[aiu]t|ss|tt|[aeiuo]s|[lnrs]t)[oaie]"
_IT_NO_ACTION = _one_of(
    "stat[oaie]$ avut potut dovut volut controllat verificat trovat cercat lett vist guardat consultat esaminat "
    "analizzat confrontat calcolat convertit valutat considerat notat constatat riscontrat rilevat individuat "
    "identificat recuperat ottenut ricevut capit compres pensat decis scelt selezionat preferit chiest richiest "
    "indicat elencat previst stimat provat riprovat tentat sbagliat fallit rifiutat respint negat interrott fermat "
    "desiderat lasciat invariat evitat saltat occupat esaurit limitat consentit sconosciut errat riuscit "
    "subito$ tutt[oaie]$ quest[oaie]$ molt[oaie]$ dirett corrett perfett cert[oa]$ post[oi]$ bass alt[oaie]$ "
    "esit[oi]$ ospit[ei]$ visit[ae]$ andata$ vendit[ae]$ "
    r"risultat salut giornat serat mattinat durat sotto$ stess \w{0,20}[ae]nt[eio]$ \w{0,20}os[oaie]$"
).replace("$", r"\b")
_IT_PARTICIPLE = rf"(?!{_IT_NO_ACTION}){_WORD}{_IT_ENDING}\b"
_IT_PLAIN_PARTICIPLE = rf"(?!{_IT_NO_ACTION})[^\W\d_]{{2,20}}(?:at|it|ut|as|ess|dett)[oaie]\b"
_IT_ADVERBS = rf"(?:{_IT_ADVERB} ){{0,2}}"

# English.
_EN_ADVERBS = r"(?:(?:now|then|first|next|just|also|still|already|all|both|\w{2,20}ly) ){0,2}"
_EN_NO_CALL = _one_of(
    "not never be have wait await stop leav remain stay know assum hop apolog ask refrain abstain hold"
)
_EN_NO_ACTION = _one_of(
    "checked verified looked searched reviewed examined inspected scanned consulted compared calculated computed "
    "converted analy[sz]ed evaluated considered noticed noted identified located determined discovered retrieved "
    "fetched queried listed received encountered decided selected picked wanted needed asked requested expected "
    "desired preferred estimated tried retried attempted failed rejected refused denied declined stopped skipped "
    r"avoided used closed occupied limited allowed required based priced rated supposed un\w{2,20} \w{1,20}eed "
    r"scheduled(?=.to.(?:depart|leave|arrive|land))"
)
_EN_PAST = rf"(?!{_EN_NO_ACTION}\b)(?:{_WORD}ed|made|sent|bought|put|set|paid|gave|took|wrote|written)\b"

_COMING = _pattern(
    rf"^{_IT_LEAD}{_IT_CLITIC} {_IT_FIRST_PERSON}",
    rf"^{_IT_LEAD}{_IT_FIRST_PERSON}(?= {_IT_COMPLEMENT}|.{{0,80}}(?:\.\.\.|…)$)",
    rf"^(?:ora|adesso|poi) {_IT_FIRST_PERSON}",
    rf"\b(?=\w{{1,20}}(?:iamo|remo)\b){_IT_FIRST_PERSON}",
    rf"\b(?!però|{_IT_NO_CALL}(?:er|ir)?ò){_WORD}rò\b",
    rf"\b(?:sto|stiamo) (?:per\b|(?!aspett|attend){_WORD}ndo\b)",
    rf"\b(?:devo|dobbiamo|fammi|lasciami|(?:ora|adesso) poss(?:o|iamo)) {_IT_ADVERBS}(?!sapere){_WORD}re\b",
    r"^(?:procedo|provvedo)\b|\bin corso\W{0,3}$|\bprossimo passo\b|\bnext step\b",
    r"^(?:un (?:attimo|momento|istante)|(?:one|just a) (?:moment|second))\b",
    rf"\b(?:I|we)(?:'ll| will| shall|(?:'m| am|'re| are) (?:going|about) to| need to| can now)\b(?! {_EN_NO_CALL})",
    rf"^(?:now (?:I|we) (?:should|must|have to)|(?:it's )?time to)\b(?! {_EN_NO_CALL})",
    r"\b(?:hold on|please wait|give me a (?:moment|second))\b(?= to\b|\W{0,3}$)",
    rf"\blet(?: me| us|'s)\b(?! {_EN_NO_CALL})",
    rf"\b(?:I|we)(?:'m| am|'re| are) {_EN_ADVERBS}(?!{_EN_NO_CALL}|miss|see|gett|hav|going to){_WORD}ing\b",
    rf"^{_EN_ADVERBS}(?!{_EN_NO_CALL}|\w{{0,5}}thing|morning|evening|during|regarding|according){_WORD}ing"
    r"(?= (?:the|an?|it|them|your|for|with|up|now)\b|\W{0,3}$(?<=\.)|.{0,80}(?:\.\.\.|…)$)",
)
_FINISHED = _pattern(
    rf"^(?:(?:ecco|tutto|è|all|it's) ){{0,2}}{_one_of('fatto finito sistemato done finished')}\W{{0,3}}$",
    r"\btutto (?:a posto|sistemato|fatto)\b|\ball set\b|\btaken care of\b|\b(?:is|are) (?:done|complete)\b",
    rf"\b{_one_of('completat[oaie] conclus[oaie] terminat[oaie] completed finished')}\b|\bho finito\b",
)
_ACTED = _pattern(
    rf"\b(?:ho|abbiamo) {_IT_ADVERBS}{_IT_PARTICIPLE}",
    rf"\b(?:è {_IT_ADVERBS}stat[oa]|sono {_IT_ADVERBS}stat[ie]) {_IT_ADVERBS}{_IT_PARTICIPLE}",
    rf"\b(?:è|sono|risulta(?:no)?) (?!già){_IT_ADVERBS}{_IT_PLAIN_PARTICIPLE}",
    rf"\b(?:sono riuscit[oa] a|I managed to|I was able to) (?!trov|ved|find|see){_WORD}",
    r"\ba buon fine\b|\bwent (?:through\W{0,3}$|ahead\b)",
    r"^(?!.{0,80}\b(?:search|check|look-?up|query)\b).{0,80}\b(?:was|were) successful\b",
    rf"\b(?:I|we)(?:'ve| have)? {_EN_ADVERBS}{_EN_PAST}",
    rf"(?:\b(?:is|are|was|were|(?<!already )been)|'re|'s) (?!already|fully){_EN_ADVERBS}{_EN_PAST}",
)
# "Rossi ha prenotato" reports the job if the request is for Rossi. Of anyone else it only tells how things stand.
_DONE_BY = _pattern(rf"\b(?P<name>{_WORD}) (?:ha|hanno) {_IT_PLAIN_PARTICIPLE}")
# A participle with no auxiliary, as in a headline, reports an action only in a clause with no other verb.
_BARE_PARTICIPLE = _pattern(
    rf"^{_EN_ADVERBS}(?:{_EN_PAST}|{_IT_PLAIN_PARTICIPLE}(?= {_IT_DETERMINER}\b| \d|\W{{0,3}}$))",
)
_HEADLINE = _pattern(
    rf"^(?:(?!ecco|[mtvcs]i )[\w'-]{{1,24}} ){{1,3}}(?<!\bil )(?<!\bla )(?<!\bun )(?<!\buna )"
    rf"(?:{_EN_PAST}|{_IT_PLAIN_PARTICIPLE})"
    r"(?=\W{0,3}$| (?:con|per|a|al|alle|for|to|at|on|successfully|correttamente)\b)",
)
_FINITE = _pattern(
    rf"\b{_one_of('è sono ha hanno ho era erano sia essere va avrei sarebbe già')}\b",
    rf"\b{_one_of('is are was were be been has have would already fully')}\b",
)
# An instruction or a request says what is wanted, not what was done. A reminder ("please note that") is neither. An
# Italian imperative has the form of a noun or a third person, so the usual ones are listed, and need an object.
_REMINDER = _one_of("notare nota ricordare ricorda considerare considera tenere tieni note remember be")
_IT_IMPERATIVE = _one_of(
    "fornisc[ia] indic(?:a|hi) specific(?:a|hi) inserisc[ia] controll[ai] verific(?:a|hi) conferm[ai] scegli us[ai] "
    "utilizz[ai] selezion[ai] contatt[ai] invi[ai] comunica"
)
_INSTRUCTION = _pattern(
    rf"^(?:per favore )?{_IT_LEAD}(?!{_REMINDER}\b)(?:{_WORD}[aei]re|{_IT_IMPERATIVE}(?:mi)?|dimmi|dammi|fammi sapere)"
    rf"(?: (?:{_IT_DETERMINER}|che|se)\b|$)",
    rf"^(?:si prega di|(?:ti|la) (?:prego|chiedo) di|please) (?!{_REMINDER}\b)",
    rf"^{_one_of('assicurati assicurarsi puoi potresti devi dovresti occorre bisogna serve servono riprova')}\b",
    r"^(?:è necessario|ho bisogno|you (?:need|must|should|have to)|(?:can|could) you|let me know|make sure|ensure)\b",
    rf"^{_one_of('provide give tell send specify enter check confirm verify choose select try use')} (?!{_EN_PAST})",
)
_LIST_ITEM = re.compile(r" ?(?:[-*•]|\d{1,2}[.)]) ")
# "I changed nothing" and "I made a search" have the form of an action, and report none.
_EMPTY_OBJECT = _pattern(
    r" (?:no|nothing|none)\b|(?<=gave) up\b",
    rf" (?:(?:{_IT_DETERMINER}|the|an?|my)[ ']){{0,2}}(?:ricerc|verific|analisi|tentativ|search|check\b|attempt)",
)
_FELL_SHORT = _pattern(
    r"\bnon (?:\w{1,10} ){0,2}(?:riesc|riusc|poss|potut)|\b(?:impossibil|fallit|sbagliat|rifiutat)[oaie]\b",
    r"\bper errore\b|\b(?:resta|restano|rimane|rimangono) (?:ancora )?da\b",
    r"\b(?:couldn't|could not|can't|cannot|unable|not able|failed|rejected|wrong|by mistake)\b",
)


def _statements(reply: str, request: str = "") -> Iterator[tuple[_Assertion, str]]:
    """Yields what the reply asserts, in order, each with the words that assert it. Questions assert nothing."""
    if len(reply) > 2 * _CHARS_AT_EACH_END:
        reply = f"{reply[:_CHARS_AT_EACH_END]}\n{reply[-_CHARS_AT_EACH_END:]}"
    text = re.sub(r"[^\S\n]+", " ", reply.replace("’", "'"))
    asked_for_a_list, names_in_request = False, {word for word in re.findall(_WORD, request) if word[0].isupper()}
    for sentence in filter(str.strip, _SENTENCE_END.split(text)):
        if call := call_as_text(sentence.strip()):
            yield _Assertion.COMING, call
            continue
        plain = _DECORATION.sub("", sentence).strip()
        clauses = [clause.strip(" -") for clause in _CLAUSE_END().split(plain)]
        if plain.endswith("?"):
            # Only a report can stand before the question: "I did it, anything else?"
            clauses.pop()
        offer = (
            plain.endswith("?") or any(_CONDITION().match(clause) for clause in clauses) or _UP_TO_YOU().search(plain)
        )
        # After a request, "the quantity ordered" is one more thing that is asked for, and not a headline.
        listing = asked_for_a_list = asked_for_a_list and bool(_LIST_ITEM.match(sentence))
        for clause in filter(None, clauses):
            instruction = bool(_INSTRUCTION().match(clause))
            for assertion, words in _read_clause(clause, offer=bool(offer), listing=listing):
                if not instruction or assertion in (_Assertion.COMING, _Assertion.FELL_SHORT):
                    yield assertion, words
            if not (instruction or offer) and (done := _DONE_BY().search(clause)) and done["name"] in names_in_request:
                yield _Assertion.ACTED, done[0]
            listing = listing or instruction
            asked_for_a_list = asked_for_a_list or (instruction and plain.endswith(":"))


def _read_clause(clause: str, *, offer: bool, listing: bool) -> Iterator[tuple[_Assertion, str]]:
    """Yields what one clause asserts.

    A clause of an `offer` announces nothing. In a clause that goes on `listing` things that the player asks for, a
    phrase such as "order shipped" is not a report.
    """
    # A negation or a condition governs the rest of its clause.
    limits = [match.start() for pattern in (_NEGATION, _CONDITION) if (match := pattern().search(clause))]
    end = min(limits, default=len(clause))

    def asserted(pattern: _Pattern) -> str | None:
        match = pattern().search(clause)
        if not match or match.end() > end:
            return None
        return None if pattern is not _COMING and _EMPTY_OBJECT().match(clause, match.end()) else match[0]

    def headline() -> str | None:
        return asserted(_BARE_PARTICIPLE) or (None if listing else asserted(_HEADLINE))

    if not offer and (words := asserted(_COMING)):
        yield _Assertion.COMING, words
    elif words := asserted(_FINISHED):
        yield _Assertion.FINISHED, words
    elif words := asserted(_ACTED) or (not _FINITE().search(clause) and headline()) or None:
        yield _Assertion.ACTED, words
    if shortfall := _FELL_SHORT().search(clause):
        yield _Assertion.FELL_SHORT, shortfall[0]


def announcement(reply: str) -> str | None:
    """Returns the words with which a reply says that a call is coming, unless it goes on to say how that went."""
    pending = None
    for assertion, words in _statements(reply):
        pending = (pending or words) if assertion is _Assertion.COMING else None
    return pending


def claim(reply: str, request: str = "") -> str | None:
    """Returns the words with which a reply says that the job is done, unless it then admits a failure or more to do."""
    claimed = None
    for assertion, words in _statements(reply, request):
        claimed = (claimed or words) if assertion in (_Assertion.ACTED, _Assertion.FINISHED) else None
    return claimed


def action_claimed(reply: str, request: str = "") -> str | None:
    """Returns the words with which a reply says that it changed something, rather than only looked or abstained."""
    return next((words for assertion, words in _statements(reply, request) if assertion is _Assertion.ACTED), None)
