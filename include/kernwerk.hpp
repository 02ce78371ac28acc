// Kernwerk for C++17: move-only owners and exceptions over kernwerk.h, whose rules for threads hold here too.
#ifndef KERNWERK_HPP
#define KERNWERK_HPP

#include "kernwerk/blocks.hpp"
#include "kernwerk/cluster.hpp"
#include "kernwerk/cluster/streamcluster.hpp"
#include "kernwerk/core.hpp"
#include "kernwerk/field.hpp"
#include "kernwerk/lac.hpp"
#include "kernwerk/nqueens.hpp"
#include "kernwerk/svm.hpp"
#include "kernwerk/svm/pipeline.hpp"
#include "kernwerk/table.hpp"

#endif
