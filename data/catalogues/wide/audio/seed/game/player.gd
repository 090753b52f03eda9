extends Node

var coin = preload("res://sfx/coin.wav")
var step = preload("res://sfx/footstep.wav")
var jump = preload("res://sfx/jump.wav")
