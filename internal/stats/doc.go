// Package stats fits lines and rates of convergence, gives intervals, and judges claims by them.
package stats
