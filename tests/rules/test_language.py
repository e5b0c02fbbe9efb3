"""Reading Configs, and the rules that apply to every resource."""

import copy

import pytest

from kubeplatform.model.cluster import FIELD_MANAGER
from kubeplatform.model.errors import PlatformError
from kubeplatform.model.values import UNKNOWN
from kubeplatform.rules import RuleSet, config_documents
from pulumi_kubeplatform import rules as r

HEAD = "apiVersion: kapp.k14s.io/v1alpha1\nkind: Config\n"
ALL = "resourceMatchers: [{allMatcher: {}}]"
REPLICAS = ("spec", "replicas")


def load(source):
    return RuleSet.load(config_documents(source))


def widget(spec=None, **metadata):
    metadata = {"name": "w", "namespace": "shop", **metadata}
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": spec or {}}


def owners(**fields):
    managers = {"ours": FIELD_MANAGER, "theirs": "autoscaler"}
    return [{"manager": managers[who], "fieldsV1": {"f:spec": spec}} for who, spec in fields.items()]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("minimumRequiredVersion: 0.99.0", "asks for kapp 0.99.0"),
        ("minimumRequiredVersion: v0.40.0", "no leading v"),
        ("rebaseRules: {path: [a]}", r"rebaseRules: expected a list"),
        (
            f"rebaseRules: [{{path: [a], type: move, {ALL}}}]",
            r"rebaseRules\[0\].type: expected copy or remove",
        ),
        (f"rebaseRules: [{{path: [a], paths: [[b]], type: remove, {ALL}}}]", "exactly one of"),
        (f"rebaseRules: [{{type: remove, {ALL}}}]", "exactly one of"),
        (f"rebaseRules: [{{path: [a], ytt: {{}}, {ALL}}}]", "ytt cannot stand beside"),
        (f"rebaseRules: [{{ytt: {{}}, {ALL}}}]", "expected a script"),
        (f"rebaseRules: [{{path: spec.a, type: remove, {ALL}}}]", "expected a list of keys"),
        (f"rebaseRules: [{{path: [a, 0, b], type: remove, {ALL}}}]", r"path\[1\]: expected a key, {index"),
        (f"rebaseRules: [{{path: [a, {{index: -1}}, b], type: remove, {ALL}}}]", "whole number"),
        (f"rebaseRules: [{{path: [a, {{index: 0}}], type: remove, {ALL}}}]", "must end with a key"),
        (f"rebaseRules: [{{path: [{{regex: '(?=a)'}}], type: remove, {ALL}}}]", "RE2"),
        ("diffMaskRules: [{path: [a], resourceMatchers: [{allMatcher: }]}]", "is written `name: {}`"),
        ("waitRules: [{supportsObservedGeneration: 'yes'}]", "true or false"),
        ("waitRules: [{conditionMatchers: [{timeout: 30}]}]", r"timeout: '30' is no duration"),
        ("changeGroupBindings: [{name: 'a b'}]", "no group name"),
        ("changeGroupBindings: [{name: 'a-{nom}'}]", "{nom} is no placeholder"),
        ("changeRuleBindings: [{rules: [upsert after upsert a]}]", "no change rule"),
        ("preflightRules: [{name: Other}]", "expected PermissionValidation or"),
        ("preflightRules: [{name: CRDUpgradeSafety}, {name: CRDUpgradeSafety}]", "twice"),
        ("waitRules: []\nWaitRules: []", "given twice"),
    ],
)
def test_a_mistake_is_refused_with_its_place(body, message):
    with pytest.raises(PlatformError, match=message):
        load(HEAD + body)


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        ("rebaseRule: []", "'rebaseRule' means nothing here and is ignored; did you mean rebaseRules?"),
        ("diffMaskRules: [{path: [a]}]", "the rule matches nothing"),
        (f"rebaseRules: [{{path: [a], type: copy, sources: [live], {ALL}}}]", "'live' is no source"),
        (f"waitRules: [{{conditionMatchers: [{{type: A, status: True, success: true}}], {ALL}}}]", "quotes"),
        (f"waitRules: [{{conditionMatchers: [{{timeout: 3s, success: true}}], {ALL}}}]", "beside success"),
        (f"waitRules: [{{{ALL}}}]", "nothing can end this wait"),
        (
            "diffMaskRules: [{path: [a], resourceMatchers: [{customResourceMatcher: {}, allMatcher: {}}]}]",
            "only allMatcher counts",
        ),
    ],
)
def test_what_kapp_passes_over_in_silence_draws_a_warning(body, warning):
    (given,) = load(HEAD + body).warnings
    assert warning in given


def test_matchers_nested_without_end_are_refused():
    matcher = r.everything()
    for _ in range(500):
        matcher = r.not_(matcher)
    with pytest.raises(PlatformError, match="nested more than"):
        load(r.config(mask=[r.field(["spec"], on=matcher)]))


def test_a_file_text_a_config_map_and_typed_python_say_the_same(tmp_path):
    text = f"{HEAD}rebaseRules: [{{path: [spec, replicas], type: copy, sources: [existing, new], {ALL}}}]\n"
    file = tmp_path / "scaled.yml"
    file.write_bytes(b"\xef\xbb\xbf---\r\n# ours\r\n" + text.replace("\n", "\r\n").encode() + b"---\r\n")
    holder = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "held", "labels": {"kapp.k14s.io/config": ""}},
        "data": {"config.yml": text},
    }
    typed = r.config("typed", rebase=[r.keep(REPLICAS)])
    for source, name in [
        (file, "scaled.yml"),
        (str(tmp_path), "scaled.yml"),
        (text, "Config"),
        ([holder], "held"),
        (typed, "typed"),
    ]:
        rebased = load(source).for_apply(widget({"replicas": 1}), widget({"replicas": 9}))
        assert rebased.body["spec"] == {"replicas": 9}
        assert list(map(str, rebased.touches)) == [f"spec.replicas: kept by {name}: rebaseRules[0]"]


def test_a_mistake_in_a_file_names_the_file_and_line(tmp_path):
    file = tmp_path / "rules.yml"
    file.write_text(f"{HEAD}---\n{HEAD}waitRules: 3\n")
    with pytest.raises(PlatformError, match=r"rules.yml:4: waitRules: expected a list"):
        config_documents(file)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (widget(), "rules= deploys nothing"),
        ({"kind": "Konfig"}, "kind: Config"),
        (widget(labels={"kapp.k14s.io/config": ""}), "only a ConfigMap"),
        (
            {**widget(labels={"kapp.k14s.io/config": ""}), "apiVersion": "v1", "kind": "ConfigMap"},
            "config.yml",
        ),
        ("no-such-file.yml", "no-such-file.yml"),
        (7, "not int"),
        ({"metadata": {"tags": {"a"}}}, "type set .* holds only maps"),
        ([r.field(["data"])], r"one rule, and takes a whole Config; wrap it"),
        ({"waitRules": UNKNOWN}, "not known yet"),
    ],
)
def test_what_is_no_config_is_refused(source, message):
    with pytest.raises(PlatformError, match=message):
        config_documents(source)


def test_every_typed_rule_reads_without_a_warning():
    matchers = [
        r.all_of(
            r.custom_resource(), r.in_namespace("shop"), r.not_(r.annotated("a")), r.empty(["spec", "x"])
        ),
        r.any_of(
            r.kind("apps", "Deployment"), r.version_kind("v1", "Pod"), r.named("Pod", "p", namespace="n")
        ),
    ]
    field = r.field(["spec", r.ALL_INDEXES, 0, r.regex("^a")], on=matchers)
    rules = load(
        r.config(
            rebase=[r.remove(["a"]), r.copy(["b"], sources=["new"]), r.overlay("#! nothing")],
            ignore_drift=[field],
            exclude=[field],
            mask=[field],
            wait=[r.wait_for(r.condition("Ready"), on=matchers), r.wait_function("x = 1")],
            ownership_labels=[field],
            label_scoping=[field],
            additional_labels={"team": "blue"},
            templates=[r.template(r.reference(["spec"], name_key="secretName"))],
            change_groups=[r.change_group("a-{name}")],
            change_rules=[r.change_rule("upsert after upserting a", ignore_if_cyclical=True)],
            preflight=["CRDUpgradeSafety"],
        )
    )
    assert rules.warnings == []
    assert rules.readiness(widget()).message == "waiting for Ready=True"
    assert rules.masked_paths({"apiVersion": "v1", "kind": "Pod", "spec": [[{"ab": 1, "ba": 2}]]}) == [
        ("spec", 0, 0, "ab")
    ]


def test_rebase_rules_wait_for_an_update_and_exclusions_do_not():
    rules = load(r.config(rebase=[r.remove(["spec", "a"])], exclude=[r.field(["spec", "b"])]))
    desired = {**widget({"a": 1, "b": 2}), "status": {"ok": True}}
    before = copy.deepcopy(desired)
    assert rules.for_apply(desired, None).body == widget({"a": 1})
    assert rules.for_apply(desired, widget()).body == widget()
    assert desired == before


def test_exclusions_honour_their_matchers():
    rules = load(r.config(exclude=[r.field(["spec", "b"], on=r.kind("apps", "Deployment"))]))
    assert rules.for_apply(widget({"b": 2}), None).body == widget({"b": 2})


@pytest.mark.parametrize(
    ("managed", "sent"),
    [
        pytest.param(owners(ours={"f:size": {}}, theirs={"f:tls": {"f:ca": {}}}), False, id="theirs"),
        pytest.param(owners(ours={"f:size": {}, "f:tls": {"f:ca": {}}}), True, id="ours"),
        pytest.param(owners(ours={"f:size": {}}, theirs={"f:tls": {}}), True, id="in an atomic map"),
        pytest.param(owners(theirs={"f:tls": {"f:ca": {}}}), True, id="not adopted yet"),
    ],
)
def test_a_kept_field_is_sent_only_if_apply_would_lose_it(managed, sent):
    live = widget({"size": 1, "tls": {"ca": "x"}}, managedFields=managed)
    rebased = load(r.config(rebase=[r.keep(["spec", "tls", "ca"])])).for_apply(widget({"size": 2}), live)
    assert rebased.expected == widget({"size": 2, "tls": {"ca": "x"}})
    assert rebased.body == (rebased.expected if sent else widget({"size": 2}))
    assert rebased.holds_live_values is sent


def test_copying_all_metadata_leaves_out_what_the_server_owns():
    live = widget(uid="1", resourceVersion="2", managedFields=owners(theirs={}), finalizers=["f"])
    body = load(r.config(rebase=[r.keep(["metadata"])])).for_apply(widget(), live).body
    assert body == widget(finalizers=["f"])


def test_copying_through_a_scalar_names_the_rule_and_the_field():
    rules = load(r.config("mine", rebase=[r.keep(["spec", "tls", "ca"])]))
    with pytest.raises(PlatformError, match=r"Widget shop/w: mine: rebaseRules\[0\] cannot copy spec.tls.ca"):
        rules.for_apply(widget({"tls": True}), widget({"tls": {"ca": "x"}}))


def test_a_service_account_keeps_its_generated_secrets_alone():
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "ci"}}
    live = {**account, "imagePullSecrets": [{"name": "old"}, {"name": "ci-dockercfg-x"}]}
    body = load(None).for_apply({**account, "imagePullSecrets": [{"name": "new"}]}, live).body
    assert body["imagePullSecrets"] == [{"name": "new"}, {"name": "ci-dockercfg-x"}]


@pytest.mark.parametrize(
    ("rebase", "declared", "ignored"),
    [
        ([r.keep(REPLICAS)], {"replicas": 1}, True),
        ([r.keep(["spec"])], {"replicas": 1}, True),
        ([r.keep(["spec", "other"])], {"replicas": 1}, False),
        ([r.copy(REPLICAS, sources=["new", "existing"])], {"replicas": 1}, False),
        ([r.copy(REPLICAS, sources=["new", "existing"])], {}, True),
        ([r.keep(["spec"]), r.copy(REPLICAS, sources=["new"])], {"replicas": 1}, False),
        ([r.keep(["spec", r.regex("^rep")])], {}, True),
    ],
)
def test_drift_is_ignored_where_the_live_object_has_the_last_word(rebase, declared, ignored):
    assert load(r.config(rebase=rebase)).ignores_drift(widget(declared), REPLICAS) is ignored


def test_a_mask_errs_on_the_side_of_hiding_where_values_are_unknown():
    rules = load(r.config(mask=[r.field(["spec", "auth"], on=r.named("Widget", "w", namespace="shop"))]))
    auth = {"auth": {"user": "u", "keys": ["k"]}, "size": 1}
    leaves = [("spec", "auth", "user"), ("spec", "auth", "keys", 0)]
    assert rules.masked_paths(widget(auth)) == leaves
    assert rules.masked_paths(widget(auth, name="other")) == []
    assert rules.masked_paths(widget(auth, name=UNKNOWN)) == leaves
    assert rules.masked_paths({**widget(), "spec": UNKNOWN}) == [("spec",)]
    assert rules.masked_paths(widget({"auth": "scalar"})) == [("spec", "auth")]
