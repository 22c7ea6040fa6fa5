from harness.analysis.thresholds import Remark as Remark  # until the command line has moved
from harness.analysis.thresholds import against_baseline as against_baseline
from harness.analysis.thresholds import against_thresholds as against_thresholds
