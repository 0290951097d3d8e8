"""What a search puts first."""

import re
from urllib.parse import urlencode

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("search")]

FIRST_RESULTS = {
    "River Swim": "01-planning-from-data.html#a-world-in-two-arrays",
    "MLE": "01-planning-from-data.html#planning-without-the-true-model",
    "gamma_p": "01-planning-from-data.html#why-a-short-horizon-can-help",
    "simulation lemma": "01-planning-from-data.html#what-theory-can-promise",
    "epsilon": "02-partial-termination.html#the-weight",
    "Blackwell": "02-partial-termination.html#where-the-arrows-stop-turning",
    "blend": "02-partial-termination.html#the-weight",
    "theorem 3.1": "03-equivalence.html#theorem-3-1",
    "Figure 3.2": "03-equivalence.html#figure-3-2",
    "implied priors": "04-implied-prior.html#running-the-theorem-backwards",
    "lambda return": "06-lambda-return.html#when-to-stop-counting",
    "Eq. 7.4": "07-epsilon-star.html#eq-7-4",
    "equation 7.4": "07-epsilon-star.html#eq-7-4",
    "ε*": "07-epsilon-star.html#but-we-do-not-know-the-row",
    "epsilon star": "07-epsilon-star.html#but-we-do-not-know-the-row",
    "James-Stein": "07-epsilon-star.html#the-jamesstein-estimator",
    "pessimism": "08-epsilon-for-q.html#shrinking-is-not-pessimism",
    "Exercise 9.1": "09-tabular.html#exercise-9-1",
    "bandwidth": "12-continuous.html#a-row-from-the-neighbours",
    "Q-learning": "13-online.html#how-a-learner-gets-stuck",
    "solve": "api-planning.html#discreg.solve",
    "epsilon_star": "api-estimators.html#discreg.epsilon_star",
}


@pytest.fixture(scope="module")
def search(browser, disk):
    """The results as (address, excerpt). From disk, which is the harder case."""

    def results(query):
        page.goto(f"{disk}/search.html?{urlencode({'q': query})}")
        assert page.locator("#search-results > p").inner_text()
        return page.locator("#search-results li").evaluate_all(
            """all => all.map(item =>
              [item.firstChild.getAttribute("href"), item.lastChild.textContent])"""
        )

    with browser.new_page() as page:
        yield results


@pytest.mark.parametrize("query", FIRST_RESULTS)
def test_the_lesson_comes_first_with_a_readable_excerpt(search, built, query):
    results = search(query)
    address, excerpt = results[0]
    assert address == f"chapters/{FIRST_RESULTS[query]}"
    page, anchor = address.split("#")
    assert f'id="{anchor}"' in (built / page).read_text("utf-8")
    assert len(excerpt) > 20
    assert [text for _, text in results[:10] if "\\" in text or "$" in text] == []


def test_the_api_comes_after_the_book(search):
    is_api = ["/api" in address for address, _ in search("random chain draws")]
    assert set(is_api) == {False, True}
    assert is_api == sorted(is_api)


@pytest.mark.parametrize("query", ["<b>zzzz", "(((", "constructor zzzz"])
def test_nonsense_finds_nothing(search, query):
    assert search(query) == []


def test_show_more_leads_to_every_result(browser, disk):
    with browser.new_page() as page:
        page.goto(f"{disk}/search.html?q=prior")
        summary = page.locator("#search-results > p")
        shown, total = map(int, re.findall(r"\d+", summary.inner_text()))
        assert shown < total
        more = page.get_by_role("button", name="Show more")
        while more.is_visible():
            more.click()
        assert page.locator("#search-results li").count() == total
