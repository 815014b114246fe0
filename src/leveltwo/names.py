"""What a column's name says about it."""

import re
from collections import Counter
from collections.abc import Sequence


def _words(text: str) -> set[str]:
    return set(text.split())


_KEYS = {"point": "point", "points": "point", "member": "member", "members": "member"}
_INDEX = re.compile(r"|#|level_0|unnamed: \d+(\.\d+)?")
LABELS = ("label", "y_true", "true_label", "prediction", "y_pred")
UNLUCKY = ("target", "id", "index")  # usually no class, but a class can be called so
_IDS = {"id", "ids", "idx", "index", "uid", "uuid"}
_POINTS = {
    "name",
    "file",
    "filename",
    "fname",
    "path",
    "filepath",
    "image",
    "img",
    "sample",
    "item",
    "example",
}
_JOINED_IDS = {f"{word}id" for word in _POINTS}  # such as imageid
_MODELS = "m|model|member|seed|fold|run|net|draw|pass|tree|checkpoint|ckpt"
_MODEL = re.compile(rf"(^|_)({_MODELS})_?\d+($|_)")
_RANGE = re.compile(r"[<>≤≥]=? ?\d+|\d+ ?[-–] ?\d+|\d+\+")
_FILE_NAME = re.compile(r".+\.[a-z][a-z0-9]{1,3}", re.IGNORECASE)
# A name that ends in one of these is usual for something other than a class,
_ENDINGS = _IDS | _words(
    """fold loss weight entropy uncertainty confidence conf vacuity variance std epoch seed timestamp label
    labels correct accuracy nll energy likelihood agreement threshold cutoff"""
)
# and so is one of these, whose values can be negative or cannot,
_SIGNED = _words(
    """yhat ytrue ypred target targets pred preds predicted prediction total sum max min mean avg score logit
    margin temperature time lse logsumexp logprob logp lat lon latitude longitude"""
)
_UNSIGNED = _words(
    """truth gt gold actual class cls category group cluster batch split iter iteration row count votes
    annotators raters argmax rank prob probability proba var sd sigma mi epistemic aleatoric
    strength year age length acc model note notes comment comments remark remarks majority expert workers
    latency duration"""
)
_WORDS = _ENDINGS | _POINTS | _SIGNED | _UNSIGNED
# or one put together from them and these.
_PARTS = _words(
    """y n p ms true hat ground no nr num number top mutual information info evidence alpha is ood error
    test val ensemble run step size file log"""
)
_LETTERS = {"y", "Y", "n", "N", "p", "u", "w", "S"}
# What people put before or after the name of each class.
_STEMS = _words(
    """logit logits class classes cls prob probs proba probability score pred predicted label alpha evidence
    votes count out output col dim c p y z l e a v x"""
)
_CLASS_WORDS = _words(
    """label labels class cls category pred preds predicted prediction predictions yhat hat argmax top index
    sentiment emotion species answer"""
)
_BESIDE_CLASS_WORDS = _words("y id idx name best max first second third")
_CATCH_ALLS = _words(
    """background bg other others rest unknown none neutral blank void normal healthy benign unsure undecided
    abstain tie"""
)
_SCORES = _words("p prob probability proba score logit pred prediction")
_TRUTHS = _words("true truth ytrue gt gold actual target")
_LARGE_FAMILY = 5  # so many names of one pattern are no accident, whatever the pattern
# With its opposite beside it, such a name is a class.
_OPPOSITES = {
    "target": ("nontarget", "non_target", "non-target"),
    "id": ("ood",),
    "loss": ("win", "gain", "profit"),
    "correct": ("incorrect", "wrong"),
}


def key(name: str) -> str | None:
    """Point or member, if the column is one of the two that say what a row is."""
    return _KEYS.get(name.lower().lstrip("# "))


def _tokens(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower())


def is_index(name: str) -> bool:
    """What pandas or R calls a column of row names."""
    return bool(_INDEX.fullmatch(name.lower()))


def is_a_counter(name: str) -> bool:
    """A running number, which need not stand for the same point in another file."""
    return is_index(name) or name.lower() in ("index", "idx")


def is_id(name: str) -> bool:
    tokens = _tokens(name)
    return bool(tokens) and (tokens[-1] in _IDS or tokens[-1] in _JOINED_IDS)


def is_of_models(name: str) -> bool:
    """Such as model, seed or run_id."""
    tokens = set(_tokens(name)) - _IDS - {"name"}
    return bool(tokens) and tokens <= {*_MODELS.split("|"), "epoch"}


def is_of_points(name: str, example: str = "") -> bool:
    """Whether the name, or a file name in the column, says that it tells points apart."""
    tokens = set(_tokens(name))
    if is_of_models(name) or tokens & {"class", "label", "category", "target", "pred"}:
        return False
    return is_id(name) or (bool(tokens) and tokens <= _POINTS) or bool(_FILE_NAME.fullmatch(example))


def is_known(name: str) -> bool:
    """Whether people give this name to something other than a class."""
    tokens = _tokens(name)
    if tokens[:2] == ["top", "1"]:
        tokens = ["max", *tokens[2:]]
    if len(tokens) < 2:
        return name in _LETTERS or (bool(tokens) and tokens[0] in _WORDS)
    return tokens[-1] in _ENDINGS or set(tokens) <= _WORDS | _PARTS


def is_surely_known(name: str) -> bool:
    return bool(_ENDINGS.intersection(_tokens(name)[-1:]))


def may_be_negative(name: str) -> bool:
    """Whether what usually has this name can be below zero, as a logit can."""
    return is_surely_known(name) or not {*_SIGNED, "y", "log"}.isdisjoint(_tokens(name))


def may_name_a_class(name: str) -> bool:
    """Such as label, predicted_class, top2 or index_0."""
    words = {token for token in _tokens(name) if not token.isdigit()}
    return bool(words & _CLASS_WORDS) and words <= _CLASS_WORDS | _BESIDE_CLASS_WORDS


def has_a_score(name: str) -> bool:
    """Such as prob, y_score or logit_cat."""
    return not _SCORES.isdisjoint(_tokens(name))


def is_the_truth(name: str) -> bool:
    """Such as y_true. A mere label may be the model's own."""
    tokens = set(_tokens(name))
    return bool(tokens & _TRUTHS) and tokens <= {*_TRUTHS, "y", "ground", "label", "class"}


def is_a_catch_all(name: str) -> bool:
    """A class that stands beside numbered ones, such as background or 3+."""
    return name.lower() in _CATCH_ALLS or bool(_RANGE.fullmatch(name))


def has_opposite(name: str, names: Sequence[str]) -> bool:
    opposites = _OPPOSITES.get(name.lower(), ())
    return bool(opposites) and any(other.lower() in opposites for other in names)


def positions(count: int) -> list[str]:
    """Our names for the columns of a file without a header."""
    return [f"V{k + 1}" for k in range(count)]


def is_a_position(name: str) -> bool:
    """What pandas, R or we call a column that has no name."""
    return bool(re.fullmatch(r"[VX]?\d+", name))


def differ_in_number_alone(names: Sequence[str]) -> bool:
    return len({re.sub(r"\d+", "", name) for name in names}) == 1


def is_one_model(name: str) -> bool:
    """Such as m0, model_1 or seed2_cat."""
    return bool(_MODEL.search("_".join(_tokens(name))))


def family(names: Sequence[str]) -> list[str]:
    """The names that follow one pattern, as c0 and c1, logit_cat and logit_dog, or x, y and z do."""
    letters = [ord(name) for name in names if len(name) == 1 and name.isalpha()]
    if len(letters) == len(names) > 1 and letters == list(range(letters[0], letters[0] + len(letters))):
        return list(names)
    patterns = [_patterns(name) for name in names]
    for pattern, count in Counter(pattern for own in patterns for pattern in own).most_common(1):
        usual = set(_tokens(pattern)) <= _STEMS
        if count >= max(2 if usual or count == len(names) else _LARGE_FAMILY, len(names) / 2):
            return [name for name, own in zip(names, patterns, strict=True) if pattern in own]
    return []


def _patterns(name: str) -> list[str]:
    if _RANGE.fullmatch(name):  # ranges often stand beside words, such as never or refused
        return []
    tokens = _tokens(name)
    patterns = [re.sub(r"(^[-+])?\d+", "#", name.lower())] if re.search(r"\d", name) else []
    if len(tokens) > 1 and not is_known(name):
        patterns += [f"{tokens[0]}_*", f"*_{tokens[-1]}"]
    elif len(tokens) > 1 and tokens[-1] in _PARTS:  # as in p_no and logit_true
        patterns += [f"{tokens[0]}_*"] if tokens[0] != "y" else []
    return patterns


def blocks(names: Sequence[str]) -> list[list[str]]:
    """Groups that repeat the same classes, as a_cat, a_dog, b_cat, b_dog, or cat, dog, cat.1, dog.1."""
    for pattern in (r"(?P<group>[^_ .]+)[_ .](?P<own>.+)", r"(?P<own>.+?)(?:[_ .](?P<group>[^_ .]+))?"):
        found = [re.fullmatch(pattern, name) for name in names]
        groups: dict[str, dict[str, str]] = {}
        for match in filter(None, found):
            groups.setdefault(match["group"], {})[match["own"]] = match[0]
        classes = {frozenset(group) for group in groups.values()}
        if all(found) and len(groups) > 1 and len(classes) == 1 and len(names) > len(groups):
            listed = [list(group.values()) for group in groups.values()]
            if [name for group in listed for name in group] == list(names):
                return listed
    return []
