"""Read posts and their labels."""

from typing import Any

import polars as pl

from veracity.errors import InputError
from veracity.read import read_columns
from veracity.text import tokens
from veracity.values import parse_moments, parse_numbers
from veracity.values.labels import is_placeholder

_THREAD = ("thread", "conversation", "topic")
_NAMES = {
    "thread": _THREAD,
    "post": ("post", "tweet", "id"),
    "parent": ("parent", "reply_to", "in_reply_to", "in_reply_to_status"),
    "user": ("user", "author", "account", "screen_name"),
    "text": ("text", "content", "body", "message", "full_text"),
    "stance": ("stance",),
    "client": ("client", "app"),
    "location": ("location", "event_location"),
    "user_location": ("user_location",),
    "user_gender": ("user_gender", "gender"),
}
_MOMENTS = {
    "time": ("time", "timestamp", "created_at", "date"),
    "user_created": ("user_created", "user_created_at"),
}
_NUMBERS = {
    "reposts": ("reposts", "retweets", "retweet_count", "shares"),
    "likes": ("likes", "like_count", "favorite_count"),
    "user_followers": ("user_followers", "followers", "followers_count"),
    "user_friends": ("user_friends", "friends", "friends_count", "following"),
    "user_posts": ("user_posts", "statuses_count"),
    "user_listed": ("user_listed", "listed_count"),
}
_FLAGS = {
    "is_source": ("is_source",),
    "has_media": ("has_media",),
    "user_verified": ("user_verified", "verified"),
    "user_has_description": ("user_has_description",),
}
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0"), False),
}


def read_posts(data: Any, *, memes: bool = False) -> pl.DataFrame:
    """Every known column, typed, and null where the table lacks it.

    `row` numbers the threads as they first appear. Each has one post that `is_source`, and that
    post comes first. With `memes`, the posts that share a hashtag, link or mention are a thread.
    """
    roles = _NAMES | _MOMENTS | _NUMBERS | _FLAGS
    table = read_columns(data, {}, roles)
    given, origin = table.frame.columns, table.origin
    if not {"text", "user"} & set(given) or table.frame.is_empty():
        raise InputError(f"{origin} holds no posts. It needs rows with a text or a user column.")
    posts = table.frame.with_columns(pl.lit(None, pl.String).alias(r) for r in roles.keys() - given)
    posts = posts.filter(pl.any_horizontal(pl.exclude("thread").is_not_null())).with_columns(
        _whole_ids("thread", "post", "parent", "user"),
        # Counts are whole, so the point in 41.000 groups thousands.
        pl.col(list(_NUMBERS)).str.replace_all(r"\.([0-9]{3})\b", ",${1}"),
    )
    posts = posts.with_columns(
        *(parse_moments(posts[name], origin=origin) for name in _MOMENTS),
        *(parse_numbers(posts[name], origin, counts=True) for name in _NUMBERS),
        *(_as_flags(posts[name], origin) for name in _FLAGS),
        tokens.fold(pl.col("stance", "client", "location", "user_location", "user_gender")),
    )
    if memes:
        posts = _by_meme(posts, origin)
    elif "thread" not in given and "parent" not in given:
        posts = posts.with_columns(thread=pl.col("post").fill_null(pl.int_range(1, pl.len() + 1)))
    elif blank := posts["thread"].null_count():
        raise InputError(
            f"{origin} gives no thread for {blank:,} of its posts. Add a thread column in which "
            "a post and all its replies have the same value."
        )
    rows = posts.select(pl.col("thread").unique(maintain_order=True)).with_row_index("row")
    likeliest_source = [
        ~pl.col("is_source").fill_null(False),
        pl.col("parent").is_not_null(),
        pl.col("time"),
        pl.col("post").cast(pl.UInt64, strict=False),  # Ids that are numbers grow with time.
    ]
    return (
        posts.join(rows, on="thread", maintain_order="left")
        .sort("row", *likeliest_source, nulls_last=True, maintain_order=True)
        .filter(pl.col("post").is_null() | pl.struct("row", "post").is_first_distinct())
        .with_columns(is_source=pl.col("row").is_first_distinct())
    )


def read_labels(data: Any, posts: pl.DataFrame) -> pl.DataFrame:
    """Row, thread, label, event and split of the labelled threads that `posts` holds."""
    table = read_columns(
        data,
        {"thread": (*_THREAD, "meme", *_NAMES["post"]), "label": ("label", "veracity", "class")},
        {"event": ("event", "story"), "split": ("split",)},
    )
    absent = {"event", "split"} - set(table.frame.columns)
    label = pl.col("label")
    labels = (
        table.frame.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
        .drop_nulls(["thread", "label"])
        .with_columns(_whole_ids("thread"), tokens.fold(pl.col("event", "split")))
        .with_columns(label.mode().max().over(tokens.fold(label)))
        .unique(["thread", "label"], keep="first", maintain_order=True)
    )
    if len(twice := labels.filter(pl.col("thread").is_duplicated())):
        raise InputError(
            f"{table.origin} gives thread {twice['thread'][0]!r} two labels. Keep one."
        )
    labels = labels.join(posts.filter("is_source").select("thread", "row"), on="thread")
    if labels.is_empty():
        raise InputError(
            f"{table.origin} labels none of the posts' threads. Use the same ids in both."
        )
    if labels["label"].n_unique() < 2:
        raise InputError(
            f"{table.origin} labels every thread {labels['label'][0]!r}. "
            "Learning needs threads of two labels or more."
        )
    return labels.sort("thread")


def _as_flags(column: pl.Series, origin: str) -> pl.Series:
    words = column.str.to_lowercase()
    flags = words.replace_strict(_TRUTHS, default=None, return_dtype=pl.Boolean)
    is_blank = pl.select(is_placeholder(pl.lit(words))).to_series()
    if len(unread := column.filter(flags.is_null() & ~is_blank)):
        raise InputError(
            f"{origin}, column {column.name}: {unread[0][:60]!r} is not true or false. "
            "Correct it or leave it empty."
        )
    return flags


def _whole_ids(*columns: str) -> pl.Expr:
    """A column of ids with a gap, such as `parent`, is often saved as 7.0 for 7."""
    return pl.col(columns).str.replace(r"^([0-9]+)\.0+$", "${1}")


def _by_meme(posts: pl.DataFrame, origin: str) -> pl.DataFrame:
    found = tokens.memes(posts["text"]).unique(maintain_order=True)
    if found.is_empty():
        raise InputError(f"{origin} has no hashtag, link or mention, so it has no memes.")
    return posts[found["text"]].with_columns(thread=found["term"], is_source=False)
