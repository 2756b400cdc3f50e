// Every metric and report.
#pragma once

#include "tautnn/report/classification_metrics.hpp"
#include "tautnn/report/classification_reports.hpp"
#include "tautnn/report/confusion.hpp"
#include "tautnn/report/prediction_table.hpp"
#include "tautnn/report/regression_metrics.hpp"
#include "tautnn/report/regression_report.hpp"
