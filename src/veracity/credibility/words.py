"""The cue words that are counted in posts. They are ours: the papers give none.

Saved models hold a weight for each list, so the lists must not change.
"""

from veracity.text.lexicon import any_of

DISBELIEF = any_of(
    "lies? lying liars? wrong bullshit bs nonsense rubbish photoshop[a-z]* satire made_up"
    " propaganda misleading inaccurate correction retract[a-z]* no_evidence no_proof stop_spreading"
    " doubt",
    "骗人 骗子 扯淡 胡说 瞎说 忽悠 不信 不可能 太假 澄清 举报",
)
INQUIRY = any_of(
    r"is_(?:this|that|it)_(?:true|real|confirmed) are_you_sure sources? proof evidence verif[a-z]+"
    r" confirmation how_do_you_know says_who for_real really",
    "真的吗 真的假的 真的么 求证 求真相 属实吗 是真的 真假 求辟谣 证据 出处",
)
SUSPICION = any_of(
    "rumou?rs? is_(?:this|that|it)_(?:true|real) unconfirmed", "真的假的 真的吗 求证 求真相"
)
HEDGE = any_of(
    "reportedly alleged(?:ly)? apparently unconfirmed unverified rumou?r(?:s|ed)? claim(?:s|ed)?"
    " may might could possibl[ey] perhaps maybe suspected believed appears? seems? reports?"
    " reported likely unclear supposedly",
    "据说 据传 听说 传言 传闻 网传 爆料 疑似 可能 好像 据悉",
)
CONFIRMATION = any_of(
    "confirm(?:s|ed)? official(?:s|ly)? statement announce[ds]? spokes[a-z]+ press_conference",
    "证实 确认 官方 通报 宣布 声明 发布会",
)
ATTRIBUTION = any_of("says? said according_to via tells? told", "表示 报道 记者 称")
URGENCY = any_of(
    "breaking urgent just_in alert developing update please_share share_this spread_the_word",
    "紧急 扩散 速转 请转 转发 突发 快讯 震惊",
)
POSITIVE = any_of(
    "good great love[ds]? happy glad best beautiful awesome amazing wonderful nice thanks?"
    " brave hero(?:es)? safe hope excellent congrat[a-z]+ cool win",
    "喜欢 开心 高兴 感谢 谢谢 幸福 美好 加油 支持 可爱 厉害 不错 赞 棒",
)
NEGATIVE = any_of(
    "bad sad terrible horrible awful horrific tragic tragedy hate angry disgust[a-z]+ shame[a-z]*"
    " sick evil worst fear scary scared shock[a-z]+ stupid sorry rip pray[a-z]* condolences",
    "可怕 恐怖 愤怒 悲哀 可恶 无耻 恶心 难过 痛心 可怜 畜生 悲剧 怒 泪",
)
FIRST_PERSON = any_of("i me my we us our", "我")
SECOND_PERSON = any_of("you your u", "你 您")
SMILE = r"[:;]-?[)d](?:\s|$)|[😀-😏🙂🤣]|(?-u:\b)(?:lol|lmao|haha+)(?-u:\b)|哈哈|嘻嘻"
FROWN = r":'?-?\(|[😞-😭🙁☹💔]"
