"""What a WebApp is made of. function-pythonic runs this, and provides BaseComposite."""


class WebApp(BaseComposite):  # noqa: F821
    def compose(self):
        labels = {"app": self.metadata.name}

        web = self.resources.web("apps/v1", "Deployment")
        web.metadata.name = self.metadata.name
        web.spec.replicas = self.spec.replicas
        web.spec.selector.matchLabels = labels
        web.spec.template.metadata.labels = labels
        web.spec.template.spec.containers = [{"name": "web", "image": self.spec.image}]
        web.ready = web.status.availableReplicas == self.spec.replicas

        if self.spec.access == "cluster":
            service = self.resources.service("v1", "Service")
            service.metadata.name = self.metadata.name
            service.spec.selector = labels
            service.spec.ports = [{"port": 80}]
            service.ready = True
            self.status.url = f"http://{self.metadata.name}.{self.metadata.namespace}"

        if self.spec.settings:
            settings = self.resources.settings("v1", "ConfigMap")
            settings.metadata.name = f"{self.metadata.name}-settings"
            settings.data = self.spec.settings
            settings.ready = True
