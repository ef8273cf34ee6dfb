"""The files whose BPE goes by ranks, and not by a list of merges."""

from functools import cached_property

from tokcert.storage.files import read_json
from tokcert_generator.own_model.facts import Facts, Role
from tokcert_generator.own_model.folder_facts import added_token
from tokcert_generator.own_model.tokenizer_file import Steps, TokenizerFile

_TEKKEN_ROLES: dict[Role, str] = {"bos": "<s>", "eos": "</s>", "pad": "<pad>", "unk": "<unk>"}


class RankFile(TokenizerFile):
    tokens_key = kinds_key = "ranks"
    lists_all_special_tokens = False

    @cached_property
    def facts(self) -> Facts:
        return Facts([self.fact(self.kinds_key, added_token(one)) for one in self.vocabulary.added])

    @cached_property
    def steps(self) -> Steps:
        return {"pre_tokenizer": [self.fact("--pattern", self.model.options["pattern"])]}


class TekkenFile(TokenizerFile):
    kinds_key = "special_tokens"

    @cached_property
    def facts(self) -> Facts:
        facts, names = Facts(), self.vocabulary.spell(list(self.markers))
        for role, name in _TEKKEN_ROLES.items():
            if name in names:
                facts.roles[role].append(self.fact(self.kinds_key, name))
        return facts

    @cached_property
    def steps(self) -> Steps:
        pattern = read_json(self.paths[0])["config"]["pattern"]
        return {"pre_tokenizer": [self.fact("config.pattern", pattern)]}
