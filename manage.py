#!/usr/bin/env python
"""Django's command line. An installed Hub has it as `cliq-hub`."""

from hub.manage import main

if __name__ == "__main__":
    main()
