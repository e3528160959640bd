from ssl_mcs.encoding.encoder import TableEncoder as TableEncoder
from ssl_mcs.ensemble.committee import Committee as Committee
from ssl_mcs.ensemble.rules import weighted_vote as weighted_vote
from ssl_mcs.labelling.labeller import Labeller as Labeller
from ssl_mcs.labelling.one_call import label as label
from ssl_mcs.labelling.result import Labelling as Labelling
from ssl_mcs.methods.assemble import AssembleClassifier as AssembleClassifier
from ssl_mcs.methods.auto.classifier import AutoEnsembleClassifier as AutoEnsembleClassifier
from ssl_mcs.methods.base import SemiSupervisedEnsemble as SemiSupervisedEnsemble
from ssl_mcs.methods.by_committee import (
    CoTrainingByCommitteeClassifier as CoTrainingByCommitteeClassifier,
)
from ssl_mcs.methods.co_forest import CoForestClassifier as CoForestClassifier
from ssl_mcs.methods.co_svm import CoTrainingSVC as CoTrainingSVC
from ssl_mcs.methods.co_training import CoTrainingClassifier as CoTrainingClassifier
from ssl_mcs.methods.de_tri_training import DeTriTrainingClassifier as DeTriTrainingClassifier
from ssl_mcs.methods.democratic import (
    DemocraticCoLearningClassifier as DemocraticCoLearningClassifier,
)
from ssl_mcs.methods.rasco import RascoClassifier as RascoClassifier
from ssl_mcs.methods.rel_rasco import RelRascoClassifier as RelRascoClassifier
from ssl_mcs.methods.self_training import (
    EnsembleSelfTrainingClassifier as EnsembleSelfTrainingClassifier,
)
from ssl_mcs.methods.setred import SetredClassifier as SetredClassifier
from ssl_mcs.methods.shared.capabilities import Capabilities as Capabilities
from ssl_mcs.methods.shared.splitter import LabeledKFold as LabeledKFold
from ssl_mcs.methods.single_self_training import (
    SingleSelfTrainingClassifier as SingleSelfTrainingClassifier,
)
from ssl_mcs.methods.tri_training import TriTrainingClassifier as TriTrainingClassifier
from ssl_mcs.methods.two_view import TwoViewCoTrainingClassifier as TwoViewCoTrainingClassifier
from ssl_mcs.study import Study as Study
from ssl_mcs.study import run as run

__version__: str
