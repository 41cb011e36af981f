"""`veracity documents`"""

from typing import Annotated

from veracity.cli import jobs
from veracity.cli.jobs import OutFolder, argument, option
from veracity.cli.options import Text, Texts
from veracity.cli.terminal import working
from veracity.errors import OptionError


def documents(
    result: Annotated[str, argument("RESULT", "A folder that fuse wrote.")],
    documents: Annotated[
        str, argument("DOCUMENTS", "document or source or both, object, attribute if any, value.")
    ],
    out: OutFolder = None,
    interests: Annotated[
        Text, option("FILE", "The importance and relevance of claims to the reader.")
    ] = None,
    positions: Annotated[Text, option("FILE", "The position each claim backs.")] = None,
    stance: Annotated[Texts, option("POSITION=SHARE", "The reader's; may be repeated.")] = None,
) -> None:
    """Score documents and their sources for truthfulness, completeness and bias."""
    from veracity.provenance import assess

    try:
        pairs = [pair.rpartition("=") for pair in stance or []]
        shares = {name.strip(): float(share) for name, _, share in pairs}
    except ValueError:
        raise OptionError("--stance takes POSITION=SHARE, as in --stance pro=0.7") from None
    with working():
        found = assess(result, documents, interests=interests, positions=positions, stance=shares)
        written = jobs.write_folder(
            out,
            documents=found.documents,
            document_sources=found.sources,
            document_claims=found.claims,
        )
    jobs.show_first("Documents, most truthful first:", found.documents)
    if 0 < len(found.sources) < len(found.documents):
        jobs.show_first("\nSources, most truthful first:", found.sources)
    jobs.say_notes(found.notes)
    jobs.say_written(*written)
