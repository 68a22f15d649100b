from ideation_space_eval.config.llm import LlmSettings
from ideation_space_eval.encoding.rewrite import estimate_rewrite, rewrite_facets
from ideation_space_eval.llm.ask import Llm
from ideation_space_eval.llm.prices import Estimate


def test_each_paper_becomes_three_sentences_once(api, tmp_path):
    api.answer = lambda item: {
        facet: f"{facet}\n{item['text']}" for facet in ("problem", "method", "findings")
    }
    llm = Llm(LlmSettings(), tmp_path)
    assert estimate_rewrite(llm, ["a", "b", "a"]).calls == 2
    first, second, third = rewrite_facets(llm, ["a", "b", "a"])
    assert first == third == ["problem a", "method a", "findings a"]
    assert rewrite_facets(llm, ["b"]) == [second]
    assert (len(api.calls), estimate_rewrite(llm, ["a", "b"])) == (2, Estimate())


def test_a_blank_sentence_is_no_rewrite(api, tmp_path):
    api.answer = lambda item: {"method": " "} if item["text"] == "a" else {}
    blank, whole = rewrite_facets(Llm(LlmSettings(), tmp_path), ["a", "b"])
    assert (blank, len(whole)) == (None, 3)


def test_a_long_paper_is_read_to_its_end(api, tmp_path):
    api.answer = lambda item: {"findings": item["text"].split()[-1]}
    llm = Llm(LlmSettings(max_input_chars=2000), tmp_path)
    assert rewrite_facets(llm, ["word " * 500 + "end"])[0][2] == "word end"
