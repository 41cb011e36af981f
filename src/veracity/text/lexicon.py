"""Word lists for English and Chinese. They are ours: the papers give none.

Entries are regular expressions over `tokens.fold`ed text. English ones match whole words. Saved
credibility models count `NEGATION`, `REFUTATION` and `STOP_WORDS`, so those must not change.
"""


def any_of(english: str, chinese: str) -> str:
    """One pattern from lists split at white space; `_` stands for a space within a phrase."""
    whole_words = "|".join(english.split()).replace("_", " ")
    return rf"(?-u:\b)(?:{whole_words})(?-u:\b)|{'|'.join(chinese.split())}"


NEGATION = any_of(
    "not no never none nobody nothing neither nor cannot [a-z]+n't isnt arent wasnt werent dont"
    " avoid doesnt didnt hasnt havent wont cant",
    "没有 并未 并没 并非 不是 不会 不能 不存在 从未 尚未 未曾 未发生 没",
)
# Negative words that deny nothing.
NOT_NEGATION = any_of(
    r"not_only not_just no_doubt no_wonder no_less_than no_fewer_than no_more_than not_a_drill"
    r" no_joke not_kidding oh_no no\.?_?[0-9]+ (?:can't|cant|cannot)_believe whether_or_not"
    r" believe_it_or_not not_to_mention",
    "是不是 有没有 会不会 能不能 没想到 没收 淹没 沉没 埋没 出没",
)
# Words that call a whole report false.
REFUTATION = any_of(
    "fake[ds]? false(?:ly)? hoax(?:es)? untrue not_true isn't_true no_truth not_real isn't_real"
    " debunk[a-z]* den(?:y|ies|ied) refut(?:e[ds]?|ing) myth bogus baseless unfounded"
    " fabricated misinformation disinformation incorrect",
    "辟谣 谣言 造谣 传谣 假的 假消息 假新闻 不实 不属实 虚假 否认 捏造 系误传",
)
FAILURE = any_of("fail(?:s|ed)?_to refuse[sd]?_to", "未能")
# A fake story refutes a report, and a fake passport does not.
FAKE_REPORT = (
    r"(?-u:\b)(?:fake|false|bogus) (news|stor[yi]|report|claim|rumou?r|alarm|video|photo|pic|image"
    r"|post|tweet|info|statement|and |but |by |from |that |to )"
)
FAKE_THING = r"(?-u:\b)(an?|with|using|used|of|for|sold|selling) (?:fake|false|bogus) ([a-z])"
DENIED_REPORT = r"den(?:y|ies|ied) (?:it|this|that|(?:\w+ )?(?:report|claim|rumou?r|stor)\w*)\b"
# Advice that comes with a report, and does not deny it.
WARNING = any_of(
    "avoid (?:do_not|don['’]?t)_(?:go|use|travel|approach|panic|drive|cross|enter|drink|eat|touch)",
    "请勿",
)
# Those whom reports of any kind cite.
SPOKESMEN = any_of(
    "police officials? authorities sources? witness(?:es)? spokes[a-z]+", "警方 官方"
)
# The words of a clause that only points at another.
POINTING = any_of(
    "no not never [a-z]+n't cannot but and it it's its that that's this they he she i you we there"
    " so is are was were has have did do does can will should really actually think happen(?:ed)?"
    " at_all the_case true correct",
    "没有 不是 不会 不能",
)
YES = any_of(
    "yes yeah yep yup sure absolutely definitely certainly of_course", "是的 对的 可以 会 能 有"
)
REFUSAL = any_of(
    "(?:absolutely|definitely|certainly|of_course|probably)_not never no_way"
    " not_(?:really|any_?more|yet|at_all)",
    "不是 不会 不能 不可以 没",
)
UNSURE = any_of("(?:do_not|don't|dont)_know not_sure no_idea depends unclear", "不知道 不确定")
ASKS_LEAVE = r"^(?:can|should|may|is it ok\w*) .*\b(?:eat|drink|take|give|swim)\b"
# The word that stands for both sides of each pair.
OPPOSITES = {
    "open": (any_of("(?:re)?open(?:s|ed)?", "开放"), any_of("closed closes shuts?", "关闭")),
    "dead": (any_of("dead die[sd]", "死亡 去世"), any_of("alive", "活着")),
    "safe": (
        any_of("safe harmless", "安全"),
        any_of("unsafe dangerous harmful toxic poisonous", "危险 有毒 不安全"),
    ),
    "guilty": (any_of("guilty convicted", "有罪"), any_of("innocent acquitted", "无罪")),
    "legal": (any_of("legal lawful", "合法"), any_of("illegal unlawful", "非法")),
    "effective": (any_of("effective", "有效"), any_of("ineffective useless", "无效")),
    "rise": (
        any_of("rise[ns]? rose rising increas(?:e[sd]?|ing) raise[sd]? grew soar(?:s|ed)", "上涨"),
        any_of(
            "fall(?:s|en|ing)? fell decreas(?:e[sd]?|ing) reduce[sd]? lower(?:s|ed) drop(?:s|ped)"
            " plunge[sd]",
            "下跌",
        ),
    ),
    "win": (
        any_of("wins? won beat(?:s|en)? defeat(?:s|ed)", "获胜"),
        any_of("loses? lost", "落败"),
    ),
    "approve": (
        any_of("approve[sd]? pass(?:es|ed)? accept(?:s|ed)", "批准"),
        any_of("reject(?:s|ed)? veto(?:es|ed)", "否决"),
    ),
}
# Verbs whose subject and object cannot change places.
ONE_WAY = any_of(
    "beat(?:s|en)? defeat(?:s|ed)? wins? won loses? lost acquire[sd]? buys? bought sue[sd]?"
    " attack(?:s|ed)? invade[sd]? kill(?:s|ed) replace[sd]? overt(?:akes?|ook|aken) owns fire[sd]",
    "击败",
)

# How people wrap a piece of advice, as opposed to the advice.
ADVICE = frozenset(
    """
    try take took use help work recommend suggest best good great really always usually get got
    need lot plenty well better thanks thank hope luck soon feel worth definitely thing found
    hi hello hey honestly personally actually basically maybe sorry yes yeah edit imo agree problem
    issue made make huge big difference bother mine real fix trick wonder think ok okay anyway
    """.split()  # noqa: SIM905
)
STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could did do does doing during each for from had has have having he her here hers him his
    how i i'm if in into is it its it's just me might my now of on once only or other our own rt
    same she should so some such than that the their them then there these they this those through
    to too until us very via was we were what when where which while who whom why will with would
    you your amp url breaking update omg wow lol please says say said according report reports
    reported reportedly rumour rumours rumor rumors claim claims confirmed apparently news
    hear heard saw seen tell tells told story alert many most several
    """.split()  # noqa: SIM905
)
TITLES = any_of(
    r"(?:mrs?|ms|dr|prof|sen|gov|gen)\.? sir president prime minister mayor captain professor"
    " senator governor chancellor chief executive officer director judge ceo",
    "总统",
)
IRREGULAR = dict(
    pair.split(":")
    for pair in """
    won:win fell:fall took:take wrote:write written:write sank:sink sunk:sink built:build died:die
    began:begin begun:begin broke:break broken:break bought:buy sold:sell paid:pay led:lead ran:run
    came:come went:go spoke:speak spoken:speak struck:strike held:hold lost:lose grew:grow
    """.split()  # noqa: SIM905
)

_SMALL = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
    """.split()  # noqa: SIM905
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
NUMBER_WORDS = {word: number for number, word in enumerate(_SMALL)} | {
    tens + (f"-{_SMALL[ones]}" if ones else ""): 10 * place + ones
    for place, tens in enumerate(_TENS, 2)
    for ones in range(10)
}
BEFORE_AN_AMOUNT = STOP_WORDS | {
    *("least", "over", "under", "around", "nearly", "almost", "roughly", "approximately", "up"),
    *("exactly", "toll", "killing", "injuring", "leaving", "take", "cost", "left", "since", "hit"),
    *("magnitude", "population", "total", "another", "lost", "won", "sold", "got", "hurt", "cut"),
}
LABELLED = frozenset(
    """
    platform gate route line room flight terminal floor level bus train version number pier exit
    junction district ward phase highway lane chapter page season
    """.split()  # noqa: SIM905
)
ROUGHLY = r"(?-u:\b)(?:about|around|roughly|approximately|approx\.?|nearly|almost|some) $|~$"
# What befell the people that a number counts.
FATES = {
    word: fate
    for fate, words in {
        "dead": "dead died die deaths killed kills killing fatalities toll",
        "injured": "injured injures injuring injuries hurt wounded wounds wounding",
        "missing": "missing",
        "rescued": "rescued evacuated",
        "arrested": "arrested detained arrests",
    }.items()
    for word in words.split()
}
FATE = rf"(?-u:\b)({'|'.join(FATES)})(?-u:\b)"
VICTIMS_AFTER = rf"^(?: (?:people|\w+s|\w*men|more|are|were|have|been|confirmed|feared))*? {FATE}"
VICTIMS_BEFORE = (
    rf"{FATE}(?: (?:at least|more than|about|over|is|of|at|to|has|now|rose|rise[sn]|\w+s))* $"
)
