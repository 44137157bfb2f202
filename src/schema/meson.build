sources = files()
uses = ['base']
libraries = [traceevent]
