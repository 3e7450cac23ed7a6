apiVersion: v2
name: canonball
description: Differential fuzzing of floating-point compilation, on a GPU fleet
type: application
version: 0.2.0
appVersion: 0.2.0
