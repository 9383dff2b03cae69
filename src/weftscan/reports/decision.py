"""The gate's decision, which is made after the report is written, and is set into it."""

from weftscan.evaluation.gate import Check
from weftscan.reports.pages import render_page

PLACE = "<!-- decision -->"


def with_decision(report: str, headline: str, checks: list[Check]) -> str:
    return report.replace(PLACE, render_page("decision.html", headline=headline, checks=checks), 1)
