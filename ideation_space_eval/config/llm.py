"""`[llm]`: the OpenAI-compatible endpoint that every paid call goes through."""

from ideation_space_eval.config.section import Section


class LlmSettings(Section):
    model: str = "gpt-6-luna"
