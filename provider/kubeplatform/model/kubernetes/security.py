"""The privileges of a pod and of its containers."""

from kubeplatform.model.base import Model


class AppArmorProfile(Model):
    kubernetes_input = "core.v1.AppArmorProfileArgs"

    type: str
    localhost_profile: str | None = None


class SeccompProfile(Model):
    kubernetes_input = "core.v1.SeccompProfileArgs"

    type: str
    localhost_profile: str | None = None


class SELinuxOptions(Model):
    kubernetes_input = "core.v1.SELinuxOptionsArgs"

    user: str | None = None
    role: str | None = None
    type: str | None = None
    level: str | None = None


class WindowsSecurityContextOptions(Model):
    kubernetes_input = "core.v1.WindowsSecurityContextOptionsArgs"

    gmsa_credential_spec: str | None = None
    gmsa_credential_spec_name: str | None = None
    host_process: bool | None = None
    run_as_user_name: str | None = None


class Capabilities(Model):
    kubernetes_input = "core.v1.CapabilitiesArgs"

    add: list[str] | None = None
    drop: list[str] | None = None


class Sysctl(Model):
    kubernetes_input = "core.v1.SysctlArgs"

    name: str
    value: str


class SecurityContext(Model):
    kubernetes_input = "core.v1.SecurityContextArgs"

    run_as_user: int | None = None
    run_as_group: int | None = None
    run_as_non_root: bool | None = None
    privileged: bool | None = None
    allow_privilege_escalation: bool | None = None
    capabilities: Capabilities | None = None
    read_only_root_filesystem: bool | None = None
    proc_mount: str | None = None
    app_armor_profile: AppArmorProfile | None = None
    seccomp_profile: SeccompProfile | None = None
    se_linux_options: SELinuxOptions | None = None
    windows_options: WindowsSecurityContextOptions | None = None


class PodSecurityContext(Model):
    kubernetes_input = "core.v1.PodSecurityContextArgs"

    run_as_user: int | None = None
    run_as_group: int | None = None
    run_as_non_root: bool | None = None
    fs_group: int | None = None
    fs_group_change_policy: str | None = None
    supplemental_groups: list[int] | None = None
    supplemental_groups_policy: str | None = None
    sysctls: list[Sysctl] | None = None
    app_armor_profile: AppArmorProfile | None = None
    seccomp_profile: SeccompProfile | None = None
    se_linux_options: SELinuxOptions | None = None
    se_linux_change_policy: str | None = None
    windows_options: WindowsSecurityContextOptions | None = None
