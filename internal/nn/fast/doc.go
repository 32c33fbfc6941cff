// Package fast is the default backend. It computes what the dense network computes, but multiplies
// each distinct input once and skips zeros; docs/speed.md explains why that is exact.
//
// # Words
//
//	cell     4×4 pixels of a frame, which is 21×21 cells; states come already cut, by package cell
//	vector   an input of a layer, stored without its zeros and named by an id: a cell, or up to 64
//	         outputs of the layer below. Equal ids mean equal vectors.
//	channel  an index within a vector
//	place    a position in a grid of vectors
//	row      what a layer turns into one set of outputs: a tuple of vector ids. For a convolution
//	         that is a patch, and for a head layer all that the layer below made of one state.
//	tap      a position within a row
//	pair     a vector at a tap. Rows share most of their pairs, and each is multiplied once.
//	chunk    64 of a layer's outputs, or all 32 of the first convolution's
//	block    the weights from one tap to one chunk: channels × width, at most 16 KB
//	sums     a layer's outputs before the ReLU
//	bulk     the first head layer, which has 95% of the weights
//	branch   one of the bulk layer's parts: the paper's head has one for each action, others just one
//	level    a depth in the network: 0 to 2 are the convolutions, 3 the bulk layer, then the later ones
//	stage    a layer or a branch at work on one batch
//	pass     every stage that takes one batch through one network
//	learnt   of a state, row or pair: it gets a gradient. Learnt ones always come first.
//
// # Map
//
//	layout.go    where each layer's weights lie; convert.go copies them to and from PyTorch's layout
//	distinct.go  states to the vectors of their cells; window.go goes on to distinct patches, through table.go
//	pairs.go     rows to distinct pairs, and those to sums
//	stage.go     one layer, forward and backward
//	pass.go      one batch through the convolutions; head.go goes on from there to the outputs
//	forward.go   a shard's Forward: up to three passes, shared between threads
//	backward.go  Backward: the gradient, level by level
//	apply.go     Apply: the sum over the shards and the optimiser, fused with the bulk layer's gradient
//	actor.go     one state at a time, keeping what the earlier states computed
//
// The arithmetic is in package kernel, and the threads are package pool's.
package fast
