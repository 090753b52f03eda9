#!/bin/sh
rsync -a notes money recipes /mnt/backup/
