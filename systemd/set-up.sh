# Runs once the files are in place. $first_install is "yes" or "no"; an upgrade leaves a disabled service disabled.
systemd-sysusers picket.conf
install -d -o picket -g picket -m 0750 /var/lib/picket
if [ "$first_install" = yes ]; then systemctl --quiet enable picket.service; fi
# The folder is absent while an image is being built.
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  if systemctl --quiet is-enabled picket.service; then
    systemctl --no-block restart picket.service
  else
    systemctl --no-block try-restart picket.service
  fi
fi
