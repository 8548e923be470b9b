#!/bin/bash
exec "$1" check tests/bench/*/*.fw
