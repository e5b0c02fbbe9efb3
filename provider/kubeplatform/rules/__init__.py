"""kapp's Config language, as functions of plain data. Only ytt rules run anything."""

from kubeplatform.rules.rebase import Rebased, Touch
from kubeplatform.rules.ruleset import RuleSet
from kubeplatform.rules.sources import RulesInput, config_documents
from kubeplatform.rules.waiters import builtin_readiness
from kubeplatform.rules.waiting import Stopwatch

__all__ = ["Rebased", "RuleSet", "RulesInput", "Stopwatch", "Touch", "builtin_readiness", "config_documents"]
