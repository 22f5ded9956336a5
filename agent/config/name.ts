/** Names end up in topics, CSV headers and `device.point`, so they hold nothing that is special in any of those. */
export const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;

export const NAME_RULE = 'must start with a letter or digit and hold only letters, digits, "-" and "_", 64 at most';
