"""Service tags: the names that routes and security rules may give in place of a prefix."""

from __future__ import annotations

PLATFORM_TAGS = ("VirtualNetwork", "Internet", "AzureLoadBalancer")
_SERVICES = """
ActionGroup ApiManagement AppConfiguration AppService AppServiceManagement ApplicationInsightsAvailability
AutonomousDevelopmentPlatform AzureActiveDirectory AzureActiveDirectoryDomainServices AzureAdvancedThreatProtection
AzureArcInfrastructure AzureAttestation AzureBackup AzureBotService AzureCloud AzureCognitiveSearch AzureConnectors
AzureContainerAppsService AzureContainerRegistry AzureCosmosDB AzureDatabricks AzureDatabricksServerless
AzureDataExplorerManagement AzureDataLake AzureDeviceUpdate AzureDevOps AzureDevSpaces AzureDigitalTwins AzureEventGrid
AzureFrontDoor.Backend AzureFrontDoor.FirstParty AzureFrontDoor.Frontend AzureFrontDoor.MicrosoftSecurity
AzureHealthcareAPIs AzureInformationProtection AzureIoTHub AzureKeyVault AzureLoadTestingInstanceManagement
AzureMachineLearning AzureMachineLearningInference AzureManagedGrafana AzureMonitor AzureMonitorForSAP AzureOpenDatasets
AzurePlatformDNS AzurePlatformIMDS AzurePlatformLKM AzurePortal AzureResourceManager AzureSecurityCenter AzureSentinel
AzureSignalR AzureSiteRecovery AzureSphere AzureSpringCloud AzureStack AzureTrafficManager AzureUpdateDelivery
AzureWebPubSub BatchNodeManagement ChaosStudio CognitiveServicesFrontend CognitiveServicesManagement DataFactory
DataFactoryManagement Dynamics365BusinessCentral Dynamics365ForMarketingEmail EOPExternalPublishedIPs EventHub
GatewayManager Grafana GuestAndHybridManagement HDInsight KustoAnalytics LogicApps LogicAppsManagement
M365ManagementActivityApi M365ManagementActivityApiWebhook Marketplace MicrosoftAzureFluidRelay
MicrosoftCloudAppSecurity MicrosoftContainerRegistry MicrosoftDefenderForEndpoint MicrosoftPurviewPolicyDistribution
OneDsCollector PowerBI PowerPlatformInfra PowerPlatformPlex PowerQueryOnline Scuba SCCservice SecurityCopilot
SerialConsole ServiceBus ServiceFabric Sql SqlManagement Storage StorageMover StorageSyncService VideoIndexer
WindowsAdminCenter WindowsVirtualDesktop WVDRelays ZeroTrustSegmentation
"""
SERVICE_TAGS = tuple(_SERVICES.split())
_KNOWN = frozenset(tag.lower() for tag in PLATFORM_TAGS + SERVICE_TAGS)


def is_service_tag(text: str) -> bool:
    """`Storage`, or with a region or part of the service after a dot: `Storage.WestEurope`."""
    tag = text.lower()
    service, _, part = tag.rpartition(".")
    return tag in _KNOWN or (service in _KNOWN and part.isalnum())
